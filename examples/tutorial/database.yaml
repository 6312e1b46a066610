# A PostgreSQL as a chart leaves it: a Service, and a Secret with the password. Its data does not outlive its Pod.
apiVersion: v1
kind: Secret
metadata:
  name: orders
stringData:
  password: p@ss/w&rd
---
apiVersion: v1
kind: Service
metadata:
  name: orders
spec:
  selector: { app: orders }
  ports: [{ name: postgresql, port: 5432 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  selector:
    matchLabels: { app: orders }
  template:
    metadata:
      labels: { app: orders }
    spec:
      containers:
        - name: postgres
          image: postgres:17
          env:
            - { name: POSTGRES_USER, value: shop }
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: orders, key: password }
