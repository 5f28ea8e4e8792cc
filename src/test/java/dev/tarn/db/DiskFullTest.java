package dev.tarn.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.testing.Lake;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiskFullTest {
  @Test
  void saysThatTheDatabasesDiskIsFullAndLeavesNoFile() {
    try (TestServer server = new TestServer(TestPostgres.newDatabase())) {
      Lake lake = server.newLocalLake();
      lake.create("t");
      List<String> before = lake.files();
      // This is the error that Postgres raises when it cannot extend a table's file.
      server
          .database()
          .useHandle(
              sql ->
                  sql.execute(
                      """
          create function no_space() returns trigger language plpgsql as
            $$ begin raise disk_full using message = 'No space left on device'; end $$;
          create trigger no_space before insert on audit_event execute function no_space()
          """));

      lake.setProperty("t", "k", "v").refused(500, "disk", "is full");
      lake.create(Lake.table("u")).refused(500, "disk", "is full");
      server.anonymous().get("/readyz").refused(503, "disk", "is full");
      lake.load("t").ok();
      assertThat(lake.files()).isEqualTo(before);

      server.database().useHandle(sql -> sql.execute("drop function no_space cascade"));
      lake.setProperty("t", "k", "v").ok();
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> server.anonymous().get("/readyz").status() == 200);
    }
  }
}
