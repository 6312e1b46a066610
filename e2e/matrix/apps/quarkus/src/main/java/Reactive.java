package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Reactive implements QuarkusApplication {
  @Inject io.vertx.mutiny.sqlclient.Pool pool;

  public int run(String... args) throws Exception {
    var rows = pool.query("SELECT current_user").executeAndAwait();
    System.out.println("logged in: " + rows.iterator().next().getString(0));
    return 0;
  }
}
