package dev.tarn.maintenance.collector;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import dev.tarn.testing.google.FakeGoogle.Service;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DropTest {
  static Stream<Lake> lakes() {
    return Stream.of(TestServer.shared().newLocalLake(), TestServer.shared().newBucketLake());
  }

  private static Table createAt(Lake lake, String name) {
    return lake.client()
        .buildTable(Lake.name(name), Lake.SCHEMA)
        .withLocation(lake.location() + "/ns/" + name)
        .create();
  }

  private static void purge(Lake lake, String name) {
    lake.api().delete(TABLES + "/" + name + "?purgeRequested=True").ok();
  }

  @AfterEach
  void resetGoogle() {
    GOOGLE.reset();
  }

  @ParameterizedTest
  @MethodSource("lakes")
  void purgesEveryFileOfItsOwnAndNoneOfANeighbours(Lake lake) {
    Lake.append(createAt(lake, "test2"));
    List<String> neighbours = lake.files();
    Table table = createAt(lake, "test");
    table.updateProperties().set("write.metadata.previous-versions-max", "2").commit();
    IntStream.range(0, 6).forEach(i -> Lake.append(table));
    Lake.addDeleteFile(table);
    String statistics = lake.write(table.location() + "/metadata/s.puffin", "x");
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                table.currentSnapshot().snapshotId(), statistics, 1, 1, List.of()))
        .commit();

    purge(lake, "test");

    assertThat(lake.files()).isEqualTo(neighbours);
    createAt(lake, "test");
  }

  @Test
  void sparesAnotherTablesFileThatAManifestNamesAndAFileThatNoneNames() throws IOException {
    Lake lake = TestServer.shared().newLocalLake();
    DataFile foreign = Lake.append(lake.newTable("other"));
    Table table = lake.newTable("t");
    String unnamed = Lake.dataFile(table).location();
    File target = LocalFileIO.file(foreign.location());
    Path link =
        Files.createSymbolicLink(
            LocalFileIO.file(table.location() + "/link").toPath(), target.toPath().getParent());
    table.newFastAppend().appendFile(Lake.dataFile(link + "/" + target.getName())).commit();

    purge(lake, "t");

    assertThat(target).exists();
    assertThat(lake.filesUnder(table.location())).containsExactly(unnamed);
  }

  @ParameterizedTest
  @MethodSource("lakes")
  void deletesNoFileWithoutPurgeOrWithGarbageCollectionOff(Lake lake) {
    Lake.append(lake.newTable("plain"));
    Lake.append(lake.newTable("shared"));
    lake.setProperty("shared", "gc.enabled", "false").ok();
    List<String> before = lake.files();

    lake.api().delete(TABLES + "/plain").ok();
    purge(lake, "shared");

    assertThat(lake.files()).isEqualTo(before);
    lake.api().delete("/namespaces/ns").ok();
  }

  @ParameterizedTest
  @CsvSource({"t,u", "u,t"})
  void keepsARenamedTableApartFromANewOneOfItsOldName(String purged, String kept) {
    Lake lake = TestServer.shared().newLocalLake();
    Lake.append(lake.newTable("t"));
    lake.rename("t", "u").ok();
    Lake.append(lake.newTable("t"));
    List<String> keptFiles = lake.filesUnder(lake.load(kept).at("/metadata/location"));

    purge(lake, purged);

    assertThat(lake.files()).isEqualTo(keptFiles).hasSize(5);
  }

  @Test
  void finishesAPurgeAfterAnOutageAndARestart() {
    try (TestServer server = new TestServer(TestPostgres.newDatabase())) {
      Lake lake = server.newBucketLake();
      Lake.append(createAt(lake, "t"));
      GOOGLE.fail(Service.STORAGE, 503);

      purge(lake, "t");

      lake.load("t").refused(404);
      lake.create(Lake.table("t").put("location", lake.location() + "/ns/t"))
          .refused(400, "being purged");
      server.restart();
      GOOGLE.recover(Service.STORAGE);
      await().atMost(Duration.ofSeconds(60)).until(() -> lake.files().isEmpty());
    }
  }
}
