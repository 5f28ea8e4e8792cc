package dev.tarn.maintenance;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static dev.tarn.testing.google.FakeGoogle.Interceptor.PASS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.faults.client.BucketIO;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TarnProcess;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import dev.tarn.testing.google.FakeGoogle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;

/**
 * Holds a run of every kind in one of its storage calls, kills the process, and lets another take
 * over unasked, which it does once the leases have run out.
 */
class KilledRunsIT {
  private static final String T = TABLES + "/t";
  private static final String NO_DELAY = "--deletion-delay=0s";

  /**
   * A run that is to be cut short, on a table in a catalog of its own.
   *
   * @param holds picks the storage call in which the process dies, by method and file
   * @param garbage what must be gone in the end
   * @param done checks the table once the run has been taken up again
   */
  private record Case(
      String name,
      Lake lake,
      Runnable start,
      BiPredicate<String, String> holds,
      List<String> garbage,
      Consumer<Table> done) {}

  private final String database = TestPostgres.newDatabase();
  private final TarnProcess first =
      TarnProcess.serve(Scratch.folder(), "--database-url=" + database, NO_DELAY);

  @Test
  void everyKindOfRunLosesNothingAndResumes() {
    List<Case> cases =
        List.of(
            expiry(),
            collection("GET"),
            collection("DELETE"),
            oldMetadata(),
            orphans(),
            merge(),
            purge());
    List<List<String>> rows =
        cases.stream().map(each -> Lake.contents(load(each.lake(), "t"))).toList();

    killDuring(cases);

    for (int i = 0; i < cases.size(); i++) {
      Case run = cases.get(i);
      assertThat(run.lake().files()).as("%s, killed", run.name()).containsAll(rows.get(i));
      assertThat(run.lake().files())
          .as("%s is unfinished", run.name())
          .containsAnyElementsOf(run.garbage());
    }
    try (TestServer second = new TestServer(database, NO_DELAY)) {
      for (int i = 0; i < cases.size(); i++) {
        Case run = cases.get(i);
        Lake lake = run.lake().on(second).as(second.token());
        await(run.name())
            .atMost(Duration.ofMinutes(2))
            .pollInterval(Duration.ofMillis(250))
            .untilAsserted(
                () -> assertThat(lake.files()).doesNotContainAnyElementsOf(run.garbage()));
        Table table = load(lake, "t");
        run.done().accept(table);
        assertThat(Lake.contents(table))
            .as(run.name())
            .containsExactlyInAnyOrderElementsOf(rows.get(i));
        assertThat(lake.files())
            .as(run.name())
            .containsAll(rows.get(i))
            .containsAll(metadataOf(table));
        Lake.append(table);
      }
    }
  }

  private void killDuring(List<Case> cases) {
    Set<String> held = ConcurrentHashMap.newKeySet();
    CountDownLatch killed = new CountDownLatch(1);
    List<FakeGoogle.Interception> holds = new ArrayList<>();
    try {
      for (Case run : cases) {
        holds.add(
            GOOGLE.intercept(
                run.lake().location() + "/",
                (method, file) -> {
                  if (!run.holds().test(method, file)) {
                    return PASS;
                  }
                  held.add(run.name());
                  Uninterruptibles.awaitUninterruptibly(killed);
                  // A write that was under way lands after its sender has died; a delete does not.
                  return method.equals("DELETE") ? 503 : PASS;
                }));
      }
      cases.forEach(run -> run.start().run());
      await().untilAsserted(() -> assertThat(held).containsAll(Lists.transform(cases, Case::name)));
      first.killHard();
    } finally {
      holds.forEach(FakeGoogle.Interception::close);
      killed.countDown();
    }
  }

  private Case expiry() {
    Lake lake = first.newBucketLake();
    Table table = create(lake, "t");
    return new Case(
        "expiry",
        lake,
        () -> keepOneSnapshot(lake),
        KilledRunsIT::writesMetadata,
        overwrite(table),
        after -> assertThat(after.snapshots()).hasSize(1));
  }

  /** Dies while it reads what to delete, or when it has deleted some of that. */
  private Case collection(String heldMethod) {
    Lake lake = first.newBucketLake();
    List<String> garbage = overwrite(create(lake, "t"));
    String heldFile = garbage.get(heldMethod.equals("GET") ? 1 : 0);
    return new Case(
        "collection, in a " + heldMethod,
        lake,
        () -> keepOneSnapshot(lake),
        (method, file) -> method.equals(heldMethod) && file.equals(heldFile),
        garbage,
        after -> assertThat(after.snapshots()).hasSize(1));
  }

  private Case oldMetadata() {
    Lake lake = first.newBucketLake();
    Table table = create(lake, "t");
    table.updateProperties().set("write.metadata.previous-versions-max", "1").commit();
    Lake.append(table);
    List<String> garbage =
        lake.files().stream().filter(file -> file.endsWith(".metadata.json")).toList();
    Lake.append(table);
    return new Case(
        "old metadata",
        lake,
        () -> lake.setProperty("t", "write.metadata.delete-after-commit.enabled", "true").ok(),
        deletes(garbage.get(1)),
        garbage,
        after -> assertThat(after.snapshots()).hasSize(2));
  }

  private Case orphans() {
    Lake lake = first.newBucketLake();
    Table table = create(lake, "t");
    Lake.append(table);
    List<String> garbage = Stream.generate(() -> Lake.dataFile(table).location()).limit(3).toList();
    GOOGLE.backdate(lake.location() + "/", Duration.ofDays(2));
    String young = Lake.dataFile(table).location();
    return new Case(
        "orphans",
        lake,
        () ->
            lake.tarn()
                .send("PUT", T + "/maintenance", "{`enabled`:true,`removeOrphansAfter`:`86400s`}")
                .ok(),
        deletes(garbage.get(1)),
        garbage,
        after -> assertThat(lake.files()).contains(young));
  }

  /**
   * Dies with its manifests written. Those that they replace go once the merge has been made again.
   */
  private Case merge() {
    Lake lake = first.newBucketLake();
    Table table = create(lake, "t");
    table
        .updateProperties()
        .set("commit.manifest.min-count-to-merge", "3")
        .set("history.expire.max-snapshot-age-ms", "0")
        .commit();
    IntStream.range(0, 3).forEach(i -> Lake.append(table));
    List<String> small =
        List.copyOf(
            Lists.transform(table.currentSnapshot().allManifests(table.io()), ManifestFile::path));
    return new Case(
        "manifest merge",
        lake,
        () -> lake.tarn().send("PUT", T + "/maintenance", "{`enabled`:true}").ok(),
        KilledRunsIT::writesMetadata,
        small,
        after -> assertThat(after.currentSnapshot().operation()).isEqualTo("replace"));
  }

  /** The table that must lose nothing is the purged one's neighbour. */
  private Case purge() {
    Lake lake = first.newBucketLake();
    Lake.append(create(lake, "t"));
    Table purged = create(lake, "t2");
    String heldFile = overwrite(purged).get(0);
    return new Case(
        "purge",
        lake,
        () -> lake.api().delete(TABLES + "/t2?purgeRequested=true").ok(),
        deletes(heldFile),
        lake.filesUnder(purged.location()),
        after -> assertThat(lake.filesUnder(purged.location())).isEmpty());
  }

  /** Returns the data file, manifest and manifest list that only the overwritten snapshot needs. */
  private static List<String> overwrite(Table table) {
    DataFile old = Lake.append(table);
    Snapshot snapshot = table.currentSnapshot();
    String manifest = snapshot.allManifests(table.io()).get(0).path();
    table.newOverwrite().deleteFile(old).addFile(Lake.dataFile(table)).commit();
    return List.of(old.location(), manifest, snapshot.manifestListLocation());
  }

  private static void keepOneSnapshot(Lake lake) {
    lake.tarn().send("PUT", T + "/retention", "{`keepSnapshots`:1}").ok();
  }

  private static boolean writesMetadata(String method, String file) {
    return method.equals("POST") && file.endsWith(".metadata.json");
  }

  private static BiPredicate<String, String> deletes(String held) {
    return (method, file) -> method.equals("DELETE") && file.equals(held);
  }

  /** The metadata files of the table's log, and the manifests of all its snapshots. */
  private static List<String> metadataOf(Table table) {
    List<String> files = new ArrayList<>(ReachableFileUtil.metadataFileLocations(table, false));
    table
        .snapshots()
        .forEach(
            snapshot ->
                snapshot.allManifests(table.io()).forEach(manifest -> files.add(manifest.path())));
    return files;
  }

  private static Table create(Lake lake, String name) {
    return client(lake)
        .buildTable(Lake.name(name), Lake.SCHEMA)
        .withLocation(lake.location() + "/ns/" + name)
        .create();
  }

  private static Table load(Lake lake, String name) {
    return client(lake).loadTable(Lake.name(name));
  }

  /** It reaches the bucket directly, so none of its calls is held. */
  private static RESTCatalog client(Lake lake) {
    Map<String, String> settings = lake.clientSettings();
    settings.put("io-impl", BucketIO.class.getName());
    return Lake.client(settings);
  }
}
