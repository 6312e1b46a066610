package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Mongo implements QuarkusApplication {
  @Inject com.mongodb.client.MongoClient client;
  @org.eclipse.microprofile.config.inject.ConfigProperty(name = "quarkus.mongodb.database") String database;

  public int run(String... args) throws Exception {
    var count = client.getDatabase(database).getCollection("items").countDocuments();
    System.out.println("logged in: " + count);
    return 0;
  }
}
