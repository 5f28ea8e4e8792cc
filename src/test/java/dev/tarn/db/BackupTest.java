package dev.tarn.db;

import static dev.tarn.testing.Lake.TABLES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tarn.cli.ServeOptions;
import dev.tarn.cli.Tarn;
import dev.tarn.server.Server;
import dev.tarn.server.Settings;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

@Tag("slow")
class BackupTest {
  record Result(int exit, String output) {}

  static Result tarn(String command, Path file, String... flags) {
    List<String> arguments =
        new ArrayList<>(
            List.of(command, file.toString(), "--google-key-file=" + Deployment.SERVER_KEY));
    arguments.addAll(
        Deployment.GOOGLE_FLAGS.stream().filter(flag -> !flag.contains("tokeninfo")).toList());
    arguments.addAll(List.of(flags));
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    int exit =
        Tarn.run(
            dev.tarn.cli.client.Shell.ofProcess(),
            writer,
            writer,
            arguments.toArray(String[]::new));
    return new Result(exit, output.toString());
  }

  private static String state(Lake lake) {
    Api admin = lake.server().admin();
    return Stream.of(
            lake.api().get(TABLES + "/quiet"),
            lake.api().get("/namespaces/ns"),
            lake.api().get("/namespaces/ns/views/v"),
            lake.tarn().get("/dropped"),
            lake.tarn().get("/retention"),
            lake.tarn().get(TABLES + "/quiet/history"),
            admin.get("/v1/" + lake.prefix() + TABLES + "/quiet:getIamPolicy"),
            admin.get("/v1/projects/p/roles"),
            admin.get("/tarn/v1/serviceAccounts"),
            lake.server().catalogs("p").get(""))
        .map(reply -> reply.ok().text())
        .collect(joining("\n"));
  }

  @Test
  void restoresToAnotherPostgresWhatWasBackedUpUnderLoad() {
    String source = TestPostgres.newDatabase();
    Path file = Scratch.folder().resolve("tarn.zip");
    try (TestServer server = new TestServer(source);
        EmbeddedPostgres other = EmbeddedPostgres.start(Scratch.folder())) {
      Lake lake = server.newBucketLake();
      Stream.of("quiet", "a", "b", "gone").forEach(lake::create);
      lake.api().post("/namespaces/ns/properties", "{`updates`:{`odd`:`tab\\t\\\\. é\\n`}}").ok();
      lake.api().post("/namespaces/ns/views", Lake.view("v")).ok();
      lake.api().delete(TABLES + "/gone").ok();
      lake.tarn().send("PUT", "/retention", "{`keepSnapshots`:9}").ok();
      server
          .admin()
          .post(
              "/v1/projects/p/roles",
              "{`roleId`:`peek`,`role`:{`includedPermissions`:[`biglake.tables.get`]}}")
          .ok();
      Lake reader = lake.asNew("projects/p/roles/peek", TABLES + "/quiet");
      AtomicInteger commits = new AtomicInteger();
      AtomicBoolean backedUp = new AtomicBoolean();
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(
              () -> {
                for (boolean last = false; !last; ) {
                  last = backedUp.get();
                  List<MetadataUpdate> set =
                      List.of(
                          new MetadataUpdate.SetProperties(
                              Map.of("n", "" + commits.incrementAndGet())));
                  lake.api()
                      .post(
                          "/transactions/commit",
                          Map.of(
                              "table-changes",
                              List.of(
                                  Lake.change("a", List.of(), set),
                                  Lake.change("b", List.of(), set))))
                      .ok();
                }
              });
      await().atMost(Duration.ofSeconds(30)).until(() -> commits.get() > 5);

      Result backup = tarn("backup", file, "--database-url=" + source);
      backedUp.set(true);
      load.join();
      String target = other.url().jdbcUrl() + "&user=tarn&password=" + other.url().password();
      Result restore = tarn("restore", file, "--database-url=" + target);

      assertThat(backup.exit()).as(backup.output()).isZero();
      assertThat(backup.output()).containsPattern("entry +5 rows");
      assertThat(restore.output().lines().filter(line -> line.startsWith("MOVED_ON")))
          .hasSize(2)
          .allMatch(line -> line.matches(".*/tables/[ab]: .*"));
      assertThat(restore.output()).contains("Restored 4 tables and views; storage differs for 2.");
      try (TestServer restored = new TestServer(target)) {
        Lake copy = lake.on(restored).as(restored.token());
        assertThat(state(copy))
            .isEqualTo(state(lake).replace("\"paused\":false", "\"paused\":true"));
        assertThat(copy.load("a").ok().at("/metadata/properties/n"))
            .isNotEmpty()
            .isEqualTo(copy.load("b").at("/metadata/properties/n"));
        reader.on(restored).load("quiet").ok();
        copy.create("new");
        await()
            .atMost(Duration.ofSeconds(30))
            .untilAsserted(
                () ->
                    assertThat(copy.tarn().get("/search?q=quiet+id").at("/hits/0/name"))
                        .isEqualTo("ns.quiet"));
        String log =
            "select string_agg(concat_ws(' ', position, at, transaction_id), ',' order by position) from change_log where position <= 5";
        assertThat(
                restored
                    .database()
                    .<String, RuntimeException>withHandle(
                        sql -> sql.select(log).mapTo(String.class).one()))
            .isEqualTo(
                server.database().withHandle(sql -> sql.select(log).mapTo(String.class).one()));
      }
      assertThat(tarn("restore", file, "--database-url=" + target))
          .isEqualTo(
              new Result(
                  1,
                  "tarn: Cannot restore into "
                      + other.url()
                      + ": it holds data. Use a new database, or a new --data-dir.\n"));
    }
  }

  @Test
  void movesTheEmbeddedDatabaseToAnExternalOneWhetherItRunsOrNot() throws IOException {
    Path dataDir = Scratch.folder();
    Path running = Scratch.folder().resolve("running.zip");
    Path stopped = running.resolveSibling("stopped.zip");
    try (EmbeddedPostgres embedded = EmbeddedPostgres.start(dataDir.resolve("postgres"));
        TestServer server =
            new TestServer(
                embedded.url().jdbcUrl() + "&user=tarn&password=" + embedded.url().password())) {
      Lake lake = server.newLocalLake();
      lake.create("t");
      lake.tarn().send("PUT", "/retention", "{`keepSnapshots`:9}").ok();
      assertThat(tarn("backup", running, "--data-dir=" + dataDir).exit()).isZero();
    }
    assertThat(tarn("backup", stopped, "--data-dir=" + dataDir).exit()).isZero();
    assertThat(tarn("backup", stopped, "--data-dir=" + dataDir).output()).contains("it exists");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(stopped)))
        .isEqualTo("rw-------");

    String startedOnce = TestPostgres.newDatabase();
    new TestServer(startedOnce).close();
    byte[] whole = Files.readAllBytes(running);
    Path cut =
        Files.write(running.resolveSibling("cut.zip"), Arrays.copyOf(whole, whole.length / 2));
    assertThat(tarn("restore", cut, "--database-url=" + startedOnce).output())
        .containsIgnoringCase("nothing was restored");
    assertThat(tarn("restore", Scratch.file("junk"), "--database-url=" + startedOnce).output())
        .contains("not from tarn backup");
    assertThat(tarn("restore", running, "--database-url=" + startedOnce).output())
        .contains("Restored 1 tables and views; storage differs for 0.");
    assertThat(TestPostgres.connect(startedOnce).withHandle(Activation::isActive).booleanValue())
        .isFalse();
  }

  @Test
  void refusesTheEmbeddedDatabaseOnceItsFolderHasMovedToAnother() throws IOException {
    String url = TestPostgres.newDatabase();
    Path dataDir;
    try (TestServer moved = new TestServer(url)) {
      dataDir = moved.dataDir();
    }
    Files.createDirectories(dataDir.resolve("postgres"));
    DatabaseUrl target = DatabaseUrl.parse(url);

    Result backup = tarn("backup", Scratch.folder().resolve("b.zip"), "--data-dir=" + dataDir);

    assertThat(backup.exit()).isOne();
    assertThat(backup.output())
        .contains("has moved to " + target, "--database-url")
        .doesNotContain(target.password());
    Settings forgetful =
        CommandLine.populateCommand(new ServeOptions(), "--port=0", "--data-dir=" + dataDir)
            .toSettings();
    assertThatThrownBy(() -> new Server(forgetful).close())
        .hasMessageContaining("has moved to " + target);
  }

  @Test
  void coversEveryTableButTheDeploymentsOwn() {
    List<String> tables =
        TestServer.shared()
            .database()
            .withHandle(
                sql ->
                    sql.select("select tablename from pg_tables where schemaname = 'public'")
                        .mapTo(String.class)
                        .list());

    assertThat(tables)
        .filteredOn(
            table ->
                !List.of(
                        "region",
                        "later_file",
                        "console_session",
                        "search_document",
                        "refresh_status",
                        "activation",
                        "deletion_list",
                        "doomed_file",
                        "maintenance_pause",
                        "compacted_partition",
                        "flyway_schema_history")
                    .contains(table))
        .containsExactlyInAnyOrderElementsOf(
            Backup.TABLES.stream().filter(table -> !table.equals("history")).toList());
  }
}
