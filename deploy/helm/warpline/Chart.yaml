apiVersion: v2
name: warpline
description: A machine's GPUs behind HTTP, as one instance with a volume or as a cluster
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
