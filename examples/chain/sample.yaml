# For "svcbind render", not for a cluster: an application, and what Crunchy PGO publishes,
# trimmed and with invented values.
apiVersion: postgres-operator.crunchydata.com/v1beta1
kind: PostgresCluster
metadata:
  name: ledger
  namespace: shop
spec:
  users:
    - name: clerk
      databases:
        - books
---
apiVersion: v1
kind: Secret
metadata:
  name: ledger-pguser-clerk
  namespace: shop
stringData:
  host: ledger-primary.shop.svc
  port: "5432"
  user: clerk
  dbname: books
  password: a@b/c<d=e+f
  verifier: MUST-NOT-LEAK
---
apiVersion: v1
kind: Secret
metadata:
  name: ledger-cluster-cert
  namespace: shop
stringData:
  ca.crt: CA-PEM
  tls.crt: SERVER-PEM
  tls.key: MUST-NOT-LEAK
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-app
  namespace: shop
spec:
  selector:
    matchLabels:
      app: ledger-app
  template:
    metadata:
      labels:
        app: ledger-app
    spec:
      containers:
        - name: app
          image: example.com/app:1
