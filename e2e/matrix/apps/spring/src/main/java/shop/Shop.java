package shop;

import com.datastax.oss.driver.api.core.CqlSession;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.kafka.clients.admin.Admin;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.data.mongodb.MongoDatabaseFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.core.KafkaAdmin;
import reactor.core.publisher.Mono;

/** Has no application.properties. It holds every starter, so its beans are lazy, and only the one in use is made. */
@SpringBootApplication
public class Shop {
  public static void main(String[] args) {
    var application = new SpringApplication(Shop.class);
    application.setDefaultProperties(Map.of("spring.main.lazy-initialization", true));
    try {
      System.out.println("logged in: " + login(application.run(), args[0]));
      Runtime.getRuntime().halt(0);
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  static Object login(ApplicationContext beans, String type) throws Exception {
    return switch (type) {
      case "postgresql", "mysql" -> beans.containsBean("r2dbcDatabaseClient")
          ? ((Mono<?>) call(call(call(beans.getBean("r2dbcDatabaseClient"), "sql", "SELECT current_user"), "fetch"), "one")).block()
          : new JdbcTemplate(beans.getBean(DataSource.class)).queryForList("SELECT current_user");
      case "redis" -> beans.getBean(RedisConnectionFactory.class).getConnection().serverCommands().dbSize();
      case "mongodb" -> beans.getBean(MongoDatabaseFactory.class).getMongoDatabase().getCollection("items").countDocuments();
      case "rabbitmq" -> beans.getBean(ConnectionFactory.class).createConnection().isOpen();
      case "kafka" -> Admin.create(beans.getBean(KafkaAdmin.class).getConfigurationProperties()).listTopics().names().get();
      case "cassandra" -> beans.getBean(CqlSession.class).getKeyspace().orElseThrow();
      case "elasticsearch" -> search(beans.getBean("elasticsearchRestClient"));
      default -> throw new IllegalArgumentException(type);
    };
  }

  /** Boot 3 and 4 have clients of the same shape in different packages. */
  static Object search(Object client) throws Exception {
    var request = Class.forName(client.getClass().getPackageName() + ".Request")
        .getConstructor(String.class, String.class).newInstance("GET", "/_cluster/health");
    var response = call(client, "performRequest", request).toString();
    if (!response.matches(".*[ =]200\\b.*")) throw new IllegalStateException(response);
    return response;
  }

  /** Calls a library that only some builds have. */
  static Object call(Object target, String name, Object... args) throws Exception {
    var types = java.util.Arrays.stream(args).map(Object::getClass).toArray(Class<?>[]::new);
    var method = target.getClass().getMethod(name, types);
    method.setAccessible(true);
    return method.invoke(target, args);
  }
}
