# What the operator publishes: an address in the status, and credentials in a Secret that the status names.
apiVersion: tutorial.example.com/v1
kind: Database
metadata:
  name: orders
status:
  endpoint: { host: orders.tutorial.svc, port: 5432 }
  credentialsSecret: orders-owner
---
apiVersion: v1
kind: Secret
metadata:
  name: orders-owner
stringData:
  user: shop
  password: p@ss/w&rd
