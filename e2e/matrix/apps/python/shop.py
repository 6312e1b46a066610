"""Django reads no variable by itself. These are the settings that its usual companions document."""

import os
import sys

import dj_database_url
import django
from django.conf import settings

settings.configure(
    DATABASES={"default": dj_database_url.config()},
    CACHES={"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": os.getenv("REDIS_URL")}},
    STORAGES={"default": {"BACKEND": "storages.backends.s3.S3Storage"}},
    AWS_STORAGE_BUCKET_NAME=os.getenv("AWS_STORAGE_BUCKET_NAME"),
)
django.setup()


def sql():
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("SELECT current_user")
        return cursor.fetchone()


def redis():
    from django.core.cache import cache

    return cache.get_or_set("greeting", "hello")


def rabbitmq():
    from celery import Celery

    return Celery().connection().connect().channel()


def mongodb():
    from pymongo import MongoClient

    client = MongoClient(os.environ["MONGODB_URI"], serverSelectionTimeoutMS=5000)
    return client.get_default_database().items.count_documents({})


def s3():
    from django.core.files.storage import default_storage

    return default_storage.listdir("")


logins = {"postgresql": sql, "mysql": sql, "redis": redis, "rabbitmq": rabbitmq, "mongodb": mongodb, "s3": s3}
print("logged in:", logins[sys.argv[1]]())
