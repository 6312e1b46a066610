# It stands for a Django application: it reads DATABASE_URL, and names no Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: app
          image: postgres:17
          command: [sh, -c, 'while :; do psql "$DATABASE_URL" -Atc "select current_user"; sleep 10; done']
