{{- range $key, $object := .Values.objects }}
---
{{ mergeOverwrite (deepCopy $object) (get $.Values.sensitive $key | b64dec | default "{}" | mustFromJson) | mustToJson }}
{{- end }}
