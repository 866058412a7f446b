objects: {}
sensitive: {}
