package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Redis implements QuarkusApplication {
  @Inject io.quarkus.redis.datasource.RedisDataSource redis;

  public int run(String... args) throws Exception {
    var account = redis.execute("ACL", "WHOAMI");
    System.out.println("logged in: " + account);
    return 0;
  }
}
