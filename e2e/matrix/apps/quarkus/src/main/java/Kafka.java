package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Kafka implements QuarkusApplication {
  @Inject @io.smallrye.common.annotation.Identifier("default-kafka-broker") java.util.Map<String, Object> settings;

  public int run(String... args) throws Exception {
    var topics = org.apache.kafka.clients.admin.Admin.create(settings).listTopics().names().get();
    System.out.println("logged in: " + topics);
    return 0;
  }
}
