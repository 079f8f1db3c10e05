# Queries come only from this namespace. Metrics, which hold no words, may be scraped from any.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: firth
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: firth}
  policyTypes: [Ingress]
  ingress:
    - from: [podSelector: {}]
      ports: [port: 50051]
    - from: [namespaceSelector: {}]
      ports: [port: 9464]
