package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.Spark;
import dev.tarn.testing.TarnProcess;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConfigSparkIT {
  @Test
  void printedCommandRunsAQueryAsAnEditorWithOnlyVendedCredentials() throws IOException {
    TestServer server = TestServer.shared();
    Lake lake = server.newBucketLake();
    Cli admin = Cli.of(server);
    String account = Scratch.unique("etl");
    String secret = admin.newAccount(account);
    admin
        .run(
            "catalogs add-iam-policy-binding %s --member serviceAccount:%s --role roles/biglake.editor",
            lake.id(), account)
        .ok();
    Map<String, String> environment = Map.of("TARN_URL", server.url(), "TARN_TOKEN", secret);

    TarnProcess config =
        new TarnProcess(
            Scratch.folder(), environment, List.of("config", "spark", lake.id(), "--project", "p"));
    assertThat(config.exitCode()).as(config.output()).isZero();
    assertThat(config.output()).startsWith("TARN_TOKEN=").doesNotContain(secret);

    try (Spark spark = new Spark(config.output(), environment)) {
      spark.sql("CREATE TABLE ns.t USING iceberg AS SELECT id FROM range(3)");
      assertThat(spark.sql("SELECT sum(id) FROM ns.t")).containsExactly("3");
      assertThat(spark.arguments())
          .anyMatch(argument -> argument.contains("tarn.token="))
          .noneMatch(argument -> argument.contains(secret));
    }
    assertThat(lake.files()).anyMatch(file -> file.endsWith(".parquet"));
  }
}
