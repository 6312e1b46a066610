apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: url
spec:
  description: One URL in a Secret, as hosted services print it
  service:
    kind: Secret
  onlyByName: true
  model: true
  parameters:
    - name: key
      description: The key of the URL.
      required: true
    - name: type
      description: "Default: what the URL's scheme says."
    - name: database
      description: "Default: the URL's."
    - name: tls
      description: "disable, require, verify-ca or verify-full. Default: verify-full if there is an authority."
    - name: caSecret
      description: "The Secret with the certificate of the server's authority."
    - name: caKey
      description: Its key.
      default: ca.crt
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - {
              id: ca,
              apiVersion: v1,
              kind: Secret,
              name: "{.parameters.caSecret}",
              when: .parameters.caSecret,
            }
        mappings:
          - { name: uri, key: "{.parameters.key}" }
          - { name: type, path: .parameters.type, optional: true }
          - { name: database, path: .parameters.database, optional: true }
          - { name: tls-mode, path: .parameters.tls, optional: true }
          - { name: ca.crt, source: ca, key: "{.parameters.caKey}" }
