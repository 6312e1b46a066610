package shop;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;

@QuarkusMain
public class Jdbc implements QuarkusApplication {
  @Inject javax.sql.DataSource source;

  public int run(String... args) throws Exception {
    var rows = source.getConnection().createStatement().executeQuery("SELECT current_user");
    rows.next();
    System.out.println("logged in: " + rows.getString(1));
    return 0;
  }
}
