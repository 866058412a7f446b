apiVersion: v2
name: objects
description: Prints the Kubernetes objects in its values
version: 1.0.0
