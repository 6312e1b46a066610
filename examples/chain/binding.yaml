# A chain of three mappers: read the first user's facts, build a URI from them, and set the type.
# Generated passwords hold punctuation, so the URI escapes them. The server's key is left out.
apiVersion: mapping.service.binding/v1alpha2
kind: JSONPath
metadata:
  name: ledger
  namespace: shop
spec:
  service:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    name: ledger
  sources:
    - id: user
      apiVersion: v1
      kind: Secret
      name: "{.metadata.name}-pguser-{.spec.users[0].name}"
    - id: tls
      apiVersion: v1
      kind: Secret
      name: "{.metadata.name}-cluster-cert"
  mappings:
    - { name: host, source: user, key: host }
    - { name: port, source: user, key: port }
    - { name: database, source: user, key: dbname }
    - { name: username, source: user, key: user }
    - { name: password, source: user, key: password }
    - { name: certificates, source: tls, key: ca.crt }
---
apiVersion: mapping.service.binding/v1alpha2
kind: GoV1Template
metadata:
  name: ledger
  namespace: shop
spec:
  service:
    apiVersion: mapping.service.binding/v1alpha2
    kind: JSONPath
    name: ledger
  mappings:
    - name: uri
      value: postgresql://{{ uriescape .username }}:{{ uriescape .password }}@{{ .host }}:{{ .port }}/{{ .database }}
---
apiVersion: mapping.service.binding/v1alpha2
kind: TypeProvider
metadata:
  name: ledger
  namespace: shop
spec:
  service:
    apiVersion: mapping.service.binding/v1alpha2
    kind: GoV1Template
    name: ledger
  type: postgresql
  provider: crunchydata
---
apiVersion: servicebinding.io/v1
kind: ServiceBinding
metadata:
  name: ledger
  namespace: shop
spec:
  service:
    apiVersion: mapping.service.binding/v1alpha2
    kind: TypeProvider
    name: ledger
  workload:
    apiVersion: apps/v1
    kind: Deployment
    name: ledger-app
