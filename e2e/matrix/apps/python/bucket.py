import boto3

print("logged in:", boto3.client("s3").list_buckets()["Buckets"][0]["Name"])
