package dev.tarn.maintenance.collector;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static dev.tarn.testing.google.FakeGoogle.Interceptor.PASS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import dev.tarn.faults.client.BucketIO;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Ways in which an expiry or a purge can lose a file or leave one, each as a user would meet it.
 */
@Tag("slow")
class DeletingTest {
  private static final TestServer SERVER =
      new TestServer(TestPostgres.newDatabase(), "--deletion-delay=0s");
  private static final String T = TABLES + "/t";
  private static final String KEEP_ONE = "{`keepSnapshots`:1}";

  private final Lake lake = SERVER.newBucketLake();
  private final Catalog client = client(lake);
  private final Table table = client.createTable(Lake.name("t"), Lake.SCHEMA);

  @AfterAll
  static void stop() {
    SERVER.close();
  }

  /** Its own reads go past the double's HTTP side, so only Tarn's can be made to fail. */
  private static Catalog client(Lake lake) {
    Map<String, String> settings = lake.clientSettings();
    settings.put("io-impl", BucketIO.class.getName());
    return Lake.client(settings);
  }

  private static void retain(Lake lake, String policy) {
    lake.tarn().send("PUT", "/namespaces/ns/retention", policy).ok();
    maintain(lake).ok();
  }

  private static Api.Response maintain(Lake lake) {
    return lake.tarn().post(T + ":maintain", "{}");
  }

  private List<Long> snapshots() {
    table.refresh();
    return Streams.stream(table.snapshots()).map(Snapshot::snapshotId).toList();
  }

  private long head() {
    return table.currentSnapshot().snapshotId();
  }

  private static DataFile overwrite(Table table, DataFile old) {
    DataFile file = Lake.dataFile(table);
    table.newOverwrite().deleteFile(old).addFile(file).commit();
    return file;
  }

  private long stage(DataFile file) {
    List<Long> before = snapshots();
    table.newAppend().appendFile(file).set("wap.id", "audit").stageOnly().commit();
    return snapshots().stream().filter(id -> !before.contains(id)).findFirst().orElseThrow();
  }

  private void assertReadable(DataFile... files) {
    List<String> expected = List.of(files).stream().map(DataFile::location).toList();
    assertThat(Lake.contents(table)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(lake.files()).containsAll(expected);
  }

  @Test
  void keepsAFileThatWasRemovedAndAddedAgain() {
    DataFile again = Lake.append(table);
    DataFile gone = Lake.append(table);
    table.newDelete().deleteFile(again).deleteFile(gone).commit();
    table.newAppend().appendFile(again).commit();

    retain(lake, KEEP_ONE);

    assertThat(snapshots()).hasSize(1);
    assertReadable(again);
    assertThat(lake.files()).doesNotContain(gone.location());
  }

  @ParameterizedTest
  @ValueSource(ints = {503, 403, 404})
  void deletesNothingWhileAKeptManifestListCannotBeRead(int status) {
    DataFile first = Lake.append(table);
    String expiredList = table.currentSnapshot().manifestListLocation();
    DataFile second = Lake.append(table);
    List<String> before = lake.files();
    AtomicInteger failures = new AtomicInteger();

    try (var outage =
        GOOGLE.intercept(
            table.currentSnapshot().manifestListLocation(),
            (method, file) -> {
              failures.incrementAndGet();
              return status;
            })) {
      lake.tarn().send("PUT", T + "/retention", KEEP_ONE).ok();
      maintain(lake);
    }
    assertThat(failures).hasPositiveValue();
    assertThat(lake.files()).containsAll(before);

    maintain(lake).ok();
    assertReadable(first, second);
    assertThat(lake.files()).doesNotContain(expiredList);
  }

  @Test
  void triesAgainByItselfAfterAFailedRead() {
    DataFile old = Lake.append(table);
    DataFile live = overwrite(table, old);
    AtomicInteger reads = new AtomicInteger();

    try (var outage =
        GOOGLE.intercept(
            table.currentSnapshot().manifestListLocation(),
            (method, file) -> reads.getAndIncrement() == 0 ? 403 : PASS)) {
      lake.tarn().send("PUT", T + "/retention", KEEP_ONE).ok();
      await().until(() -> !lake.files().contains(old.location()));
    }

    assertThat(reads).hasValueGreaterThan(1);
    assertReadable(live);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void keepsAStagedSnapshotUntilItIsPublished(int keep) {
    DataFile first = Lake.append(table);
    DataFile audited = Lake.dataFile(table);
    long staged = stage(audited);
    DataFile second = Lake.append(table);

    retain(lake, "{`keepSnapshots`:" + keep + "}");
    table.refresh();
    table.manageSnapshots().cherrypick(staged).commit();
    maintain(lake).ok();

    assertReadable(first, second, audited);
  }

  @Test
  void refusesACherryPickOfASnapshotThatWasCollectedMeanwhile() {
    Lake.append(table);
    DataFile audited = Lake.dataFile(table);
    long staged = stage(audited);
    Lake.append(table);
    retain(lake, KEEP_ONE);
    List<String> contents = Lake.contents(table);
    Snapshot picked =
        table.newFastAppend().appendFile(audited).set("source-snapshot-id", "" + staged).apply();

    table.expireSnapshots().expireSnapshotId(staged).cleanupLevel(CleanupLevel.NONE).commit();
    maintain(lake).ok();

    lake.api().post(T, Lake.appendRequest("t", picked)).refused(409);
    assertThat(lake.files()).doesNotContain(audited.location());
    assertThat(Lake.contents(table)).containsExactlyInAnyOrderElementsOf(contents);
  }

  @Test
  void refusesACommitThatAddsAFileWhichWasCollectedMeanwhile() {
    DataFile old = Lake.append(table);
    DataFile live = overwrite(table, old);
    Snapshot again = table.newFastAppend().appendFile(old).apply();

    retain(lake, KEEP_ONE);
    List<String> before = lake.files();

    lake.api().post(T, Lake.appendRequest("t", again)).refused(409);
    assertThat(lake.files()).isEqualTo(before);
    assertReadable(live);
  }

  @Test
  void keepsWhatAReplaceLeftBehind() {
    DataFile first = Lake.append(table);
    DataFile second = Lake.append(table);
    long before = head();
    Transaction replace = client.buildTable(Lake.name("t"), Lake.SCHEMA).replaceTransaction();
    replace.newAppend().appendFile(Lake.dataFile(table)).commit();
    replace.commitTransaction();

    retain(lake, "{`keepSnapshots`:100}");

    assertThat(snapshots()).hasSize(3);
    table.manageSnapshots().setCurrentSnapshot(before).commit();
    assertReadable(first, second);
  }

  @Test
  void keepsWhatARollBackLeftBehind() {
    DataFile first = Lake.append(table);
    long earlier = head();
    DataFile second = Lake.append(table);
    long later = head();
    table.manageSnapshots().rollbackTo(earlier).commit();

    retain(lake, KEEP_ONE);

    assertThat(snapshots()).contains(later);
    table.manageSnapshots().setCurrentSnapshot(later).commit();
    assertReadable(first, second);
  }

  @Test
  void countsASnapshotsAgeFromWhenItStoppedBeingCurrent() {
    DataFile stale = Lake.append(table);
    DataFile quiet = overwrite(table, stale);
    long wasCurrent = head();
    registerAgainAsIfWrittenAgo(Duration.ofDays(3));
    Table aged = client.loadTable(Lake.name("t"));
    overwrite(aged, quiet);

    retain(lake, "{`keepFor`:`86400s`}");

    assertThat(snapshots()).hasSize(2).contains(wasCurrent);
    assertThat(lake.files()).contains(quiet.location()).doesNotContain(stale.location());
  }

  private void registerAgainAsIfWrittenAgo(Duration age) {
    ObjectNode metadata = (ObjectNode) lake.load("t").ok().json().get("metadata");
    metadata.remove("metadata-log");
    for (String field : List.of("timestamp-ms", "last-updated-ms")) {
      for (JsonNode holder : metadata.findParents(field)) {
        ((ObjectNode) holder).put(field, holder.get(field).asLong() - age.toMillis());
      }
    }
    String file = table.location() + "/metadata/00009-aged.metadata.json";
    lake.api().delete(T).ok();
    lake.register("t", lake.write(file, metadata.toString())).ok();
  }

  @ParameterizedTest
  @ValueSource(strings = {"min-snapshots-to-keep=1000", "max-snapshot-age-ms=220752000000"})
  void letsATablesOwnSettingsKeepMoreThanTheInheritedPolicy(String setting) {
    String[] sides = setting.split("=", 2);
    lake.setProperty("t", "history.expire." + sides[0], sides[1]).ok();
    IntStream.range(0, 5).forEach(i -> Lake.append(table));

    retain(lake, "{`keepSnapshots`:2}");

    assertThat(snapshots()).hasSize(5);
  }

  @Test
  void showsWhatAPolicyWouldExpireWithoutSettingIt() {
    IntStream.range(0, 4).forEach(i -> Lake.append(table));

    Api.Response preview =
        lake.tarn().send("PUT", "/retention", "{`keepSnapshots`:1,`dryRun`:true}").ok();

    assertThat(preview.json().get("tables"))
        .containsExactly(
            Scratch.unchecked(
                () ->
                    Api.JSON.readTree(
                        """
                        {"namespace": ["ns"], "name": "t", "expiredSnapshots": 3, "keptSnapshots": 1}
                        """)));
    assertThat(lake.tarn().get("/retention").ok().json().has("keepSnapshots")).isFalse();
    maintain(lake).ok();
    assertThat(snapshots()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "flink.job-id=j flink.operator-id=o flink.max-committed-checkpoint-id=%d",
        "spark.sql.streaming.queryId=q spark.sql.streaming.epochId=%d",
        "kafka.connect.offsets.control.group={\"0\":%d}"
      })
  void keepsAStreamsLastPositionAndTheWayToIt(String summary) {
    for (int position = 1; position <= 2; position++) {
      AppendFiles append = table.newAppend().appendFile(Lake.dataFile(table));
      for (String pair : summary.formatted(position).split(" ", -1)) {
        append.set(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
      }
      append.commit();
    }
    table.rewriteManifests().clusterBy(file -> "all").commit();
    Lake.append(table);
    List<Long> fromTheLastPosition = snapshots().subList(1, 4);

    retain(lake, KEEP_ONE);

    assertThat(snapshots()).containsExactlyInAnyOrderElementsOf(fromTheLastPosition);
  }

  @Test
  void keepsTheFilesOfAnExpiredSnapshotForTheDeletionDelay() {
    Lake delayed = TestServer.shared().newLocalLake();
    Table slow = delayed.newTable("t");
    overwrite(slow, Lake.append(slow));
    List<String> before = delayed.files();

    retain(delayed, KEEP_ONE);

    assertThat(delayed.load("t").json().at("/metadata/snapshots")).hasSize(1);
    assertThat(delayed.files()).containsAll(before);

    delayed.api().delete(T + "?purgeRequested=true").ok();
    await().untilAsserted(() -> assertThat(delayed.files()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"file://", "file:", ""})
  void refusesAFileInAnotherTablesFolderOnLocalFilesToo(String scheme) {
    Lake local = SERVER.newLocalLake();
    String foreign = Lake.append(local.newTable("a")).location().replace("file://", scheme);
    Table borrower = local.newTable("t");

    Snapshot snapshot = borrower.newFastAppend().appendFile(Lake.dataFile(foreign)).apply();

    assertThat(local.api().post(T, Lake.appendRequest("t", snapshot)).status()).isEqualTo(400);
    assertThat(Lake.contents(borrower)).isEmpty();
  }

  @Test
  void purgesStatisticsThatWereReplacedOrRemoved() {
    table.updateProperties().set("write.metadata.previous-versions-max", "1").commit();
    for (int i = 0; i < 4; i++) {
      if (i % 2 == 0) {
        Lake.append(table);
      }
      String stem = table.location() + "/metadata/" + i;
      table
          .updateStatistics()
          .setStatistics(
              new GenericStatisticsFile(head(), lake.write(stem + ".stats", "x"), 1, 1, List.of()))
          .commit();
      table
          .updatePartitionStatistics()
          .setPartitionStatistics(
              ImmutableGenericPartitionStatisticsFile.builder()
                  .snapshotId(head())
                  .path(lake.write(stem + ".parquet", "x"))
                  .fileSizeInBytes(1)
                  .build())
          .commit();
    }
    table.updateStatistics().removeStatistics(head()).commit();

    purgeAndExpectNoFile();
  }

  @Test
  void purgesSnapshotsThatAClientExpiredWithoutCleaningUp() {
    DataFile old = Lake.append(table);
    long expired = head();
    overwrite(table, old);
    table.expireSnapshots().expireSnapshotId(expired).cleanupLevel(CleanupLevel.NONE).commit();

    purgeAndExpectNoFile();
  }

  @Test
  void purgesMetadataFilesFromBeforeDeleteAfterCommitWasTurnedOn() {
    lake.setProperty("t", "write.metadata.previous-versions-max", "2").ok();
    IntStream.range(0, 10).forEach(i -> lake.setProperty("t", "k", "" + i).ok());
    lake.setProperty("t", "write.metadata.delete-after-commit.enabled", "true").ok();
    IntStream.range(10, 15).forEach(i -> lake.setProperty("t", "k", "" + i).ok());

    purgeAndExpectNoFile();
  }

  private void purgeAndExpectNoFile() {
    lake.api().delete(T + "?purgeRequested=true").ok();
    await().atMost(Duration.ofSeconds(20)).untilAsserted(() -> assertThat(lake.files()).isEmpty());
  }
}
