package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Rabbit implements QuarkusApplication {
  @Inject @org.eclipse.microprofile.reactive.messaging.Channel("orders")
  org.eclipse.microprofile.reactive.messaging.Emitter<String> orders;

  public int run(String... args) throws Exception {
    orders.send("hello").toCompletableFuture().get(30, java.util.concurrent.TimeUnit.SECONDS);
    System.out.println("logged in: " + "sent");
    return 0;
  }
}
