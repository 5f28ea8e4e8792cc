package dev.tarn.db;

import static dev.tarn.db.ReleasedFixtureWriter.BUCKET;
import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Opens what commit 9522ea4 wrote, and answers as it did. See {@link ReleasedFixtureWriter}. */
@Tag("slow")
class ReleasedStateTest {
  private static final Pattern DATE = Pattern.compile("20\\d\\d-\\d\\d-\\d\\d(?=[T ]\\d)");

  private final String url = TestPostgres.newDatabase();
  private final Path dataDir = Scratch.folder();
  private final Path backup = dataDir.resolve("backup.zip");
  private JsonNode seen;

  @BeforeAll
  static void createBucket() {
    ReleasedFixtureWriter.createBucket();
  }

  @BeforeEach
  void unpack() throws IOException {
    Map<String, byte[]> fixture =
        unzip(Resources.toByteArray(Resources.getResource("upgrade/9522ea4.zip")));
    // History and dropped tables are forgotten with age, so the rows are dated yesterday.
    LocalDate day =
        LocalDate.parse(Api.JSON.readTree(fixture.get("seen.json")).get("day").asText());
    long shift = ChronoUnit.DAYS.between(day, LocalDate.now(ZoneOffset.UTC)) - 1;
    UnaryOperator<byte[]> redate =
        text ->
            DATE.matcher(new String(text, UTF_8))
                .replaceAll(date -> LocalDate.parse(date.group()).plusDays(shift).toString())
                .getBytes(UTF_8);
    seen = Api.JSON.readTree(redate.apply(fixture.remove("seen.json")));
    // The outcome of a federated catalog's last refresh is not backed up.
    seen.findParents("refresh-status")
        .forEach(options -> ((ObjectNode) options).remove("refresh-status"));
    try (var zip = new ZipOutputStream(Files.newOutputStream(backup))) {
      for (var table : unzip(fixture.remove("backup.zip")).entrySet()) {
        ReleasedFixtureWriter.add(zip, table.getKey(), redate.apply(table.getValue()));
      }
    }
    Files.write(dataDir.resolve("secret-key"), fixture.remove("secret-key"));
    GOOGLE.list("gs://" + BUCKET + "/").forEach(GOOGLE::delete);
    fixture.forEach((file, content) -> GOOGLE.write("gs://" + file, content));
  }

  @Test
  void restoresItsBackup() {
    BackupTest.Result restored =
        BackupTest.tarn("restore", backup, "--database-url=" + url, "--data-dir=" + dataDir);

    assertThat(restored.exit()).as(restored.output()).isZero();
    assertThat(restored.output())
        .contains("Restored 3 tables and views; storage differs for 0.")
        .doesNotContain("UNKNOWN");
    try (TestServer server = new TestServer(url)) {
      assertThat(lakeOn(server).tarn().get("/retention").at("/paused")).isEqualTo("true");
      assertThat(server.admin().post("/tarn/v1/database:activate", "{}").ok().json().get("entries"))
          .isEmpty();
      checkWhole(server);
    }
  }

  @Test
  void upgradesItsDatabase() {
    loadAsReleased();

    try (TestServer server = new TestServer(url)) {
      checkWhole(server);
    }
  }

  @Test
  void aDatabaseWhoseRetentionItPausedWaitsForActivation() {
    loadAsReleased();
    TestPostgres.connect(url)
        .useHandle(sql -> sql.execute("update retention_policy set paused = true"));

    try (Database upgraded = Database.open(DatabaseUrl.parse(url), "")) {
      assertThat(upgraded.query(Activation::isActive).booleanValue()).isFalse();
    }
  }

  @Test
  void holdsItsBackupIfTheRestoreIsKilledBeforeTheUpgrade() {
    Backup.restore(DatabaseUrl.parse(url), backup, (table, rows) -> {});

    try (TestServer server = new TestServer(url)) {
      lakeOn(server).setProperty("orders", "k", "v").refused(400, "--catch-up");
      assertThat(lakeOn(server).tarn().get("/retention").at("/paused")).isEqualTo("true");
    }
  }

  /** The released schema and rows, without the mark that a restore leaves. */
  private void loadAsReleased() {
    Backup.restore(DatabaseUrl.parse(url), backup, (table, rows) -> {});
    TestPostgres.connect(url)
        .useHandle(sql -> sql.execute("delete from setup_step where name = 'restored'"));
  }

  private static Lake lakeOn(TestServer server) {
    return new Lake(server, BUCKET, "gs://" + BUCKET, server.token());
  }

  private void checkWhole(TestServer server) {
    Lake lake = lakeOn(server);
    seen.get("replies")
        .forEachEntry(
            (path, then) -> assertHolds(path, server.admin().get(path).ok().json(), then));
    assertThat(
            server
                .admin()
                .get("/tarn/v1/audit?resource=" + lake.prefix() + TABLES + "/orders")
                .json()
                .findValuesAsText("time"))
        .isNotEmpty()
        .containsAll(seen.get("audit").findValuesAsText("time"));
    Lake reader = lake.as(seen.get("reader").asText());
    reader.load("orders").ok();
    reader.setProperty("orders", "k", "v").refused(403);
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> lake.tarn().get("/search?q=customer").at("/hits/0/name").equals("ns.orders"));

    Table orders = lake.client().loadTable(Lake.name("orders"));
    assertThat(Lake.contents(orders))
        .containsExactlyInAnyOrderElementsOf(
            seen.get("orders").valueStream().map(JsonNode::asText).toList());
    String beforeLastAppend = lake.tarn().get(TABLES + "/orders/history").at("/commits/1/version");
    Lake.append(orders);
    assertThat(Lake.contents(orders)).hasSize(3);
    lake.tarn().post(TABLES + "/orders/rollback", "{`version`:" + beforeLastAppend + "}").ok();
    assertThat(Lake.contents(orders)).hasSize(1);

    lake.tarn()
        .post("/dropped/" + lake.tarn().get("/dropped").at("/dropped/0/id") + ":restore", "{}")
        .ok();
    Table dropped = lake.client().loadTable(Lake.name("dropped"));
    Lake.append(dropped);
    assertThat(Lake.contents(dropped)).hasSize(2);

    assertThat(Lake.contents(lake.client().loadTable(TableIdentifier.of("theirs", "imported"))))
        .hasSize(1);
    lake.api()
        .delete("/namespaces/theirs/tables/imported?purgeRequested=true")
        .refused(400, "--take-over");
  }

  /** A reply may have gained fields, but has kept all that it had. */
  private static void assertHolds(String where, JsonNode now, JsonNode then) {
    if (then.isObject()) {
      then.forEachEntry((field, value) -> assertHolds(where + " " + field, now.path(field), value));
    } else if (then.isArray()) {
      assertThat(now).as(where).hasSameSizeAs(then);
      for (int i = 0; i < then.size(); i++) {
        assertHolds(where + " " + i, now.get(i), then.get(i));
      }
    } else {
      assertThat(now.toString()).as(where).isEqualTo(then.toString());
    }
  }

  private static Map<String, byte[]> unzip(byte[] bytes) throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    try (var zip = new ZipInputStream(new ByteArrayInputStream(bytes))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        entries.put(entry.getName(), zip.readAllBytes());
      }
    }
    return entries;
  }
}
