package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Search implements QuarkusApplication {
  @Inject org.elasticsearch.client.RestClient client;

  public int run(String... args) throws Exception {
    var request = new org.elasticsearch.client.Request("GET", "/_cluster/health");
    var status = client.performRequest(request).getStatusLine().getStatusCode();
    if (status != 200) throw new IllegalStateException("status " + status);
    System.out.println("logged in: " + status);
    return 0;
  }
}
