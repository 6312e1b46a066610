package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func account(driver string) (name string) {
	db := must(sql.Open(driver, os.Getenv("DATABASE_URL")))
	must(0, db.QueryRow("SELECT current_user").Scan(&name))
	return name
}

func login(ctx context.Context, kind string) any {
	switch kind {
	case "postgresql":
		return account("pgx")
	case "mysql":
		return account("mysql")
	case "redis":
		return must(redis.NewClient(must(redis.ParseURL(os.Getenv("REDIS_URL")))).Do(ctx, "ACL", "WHOAMI").Result())
	case "mongodb":
		client := must(mongo.Connect(options.Client().ApplyURI(os.Getenv("MONGODB_URI")).SetServerSelectionTimeout(5 * time.Second)))
		return must(client.ListDatabaseNames(ctx, bson.D{}))
	case "rabbitmq":
		return must(amqp.Dial(os.Getenv("AMQP_URL"))).Properties["product"]
	case "s3":
		// This SDK has no variable for the style of address.
		client := s3.NewFromConfig(must(config.LoadDefaultConfig(ctx)), func(o *s3.Options) { o.UsePathStyle = true })
		bucket := os.Getenv("S3_BUCKET")
		return *must(client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket})).Name
	}
	panic(kind)
}

func main() {
	fmt.Println("logged in:", login(context.Background(), os.Args[1]))
}
