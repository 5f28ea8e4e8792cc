package dev.tarn.maintenance.collector;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.change.EntryStateDao;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** A catalog's purge delay, and purging a table that was dropped before. */
class DelayedPurgeTest {
  private static final String T = TABLES + "/t";

  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newLocalLake();
  private final Table table = lake.newTable("t");
  private final DataFile row = Lake.append(table);
  private final String id = table.uuid().toString();

  private void delay(Duration delay) {
    lake.patch("{`purge-delay`:`" + delay.toSeconds() + "s`}").ok();
  }

  private Api.Response dropped() {
    return lake.tarn().get("/dropped").ok();
  }

  private Api.Response restore() {
    return lake.tarn().post("/dropped/" + id + ":restore", "{}");
  }

  private Api.Response purge(Lake caller, boolean now) {
    return caller.tarn().post("/dropped/" + id + ":purge", Map.of("now", now));
  }

  /** Moves the table's stored times back, and waits until its purge job has looked. */
  private void letPass(Duration time) {
    server
        .database()
        .useHandle(
            sql -> {
              sql.execute(
                  "update entry set released_at = released_at - ?::interval, purge_at = purge_at - ?::interval where id = ?::uuid",
                  time.toString(),
                  time.toString(),
                  id);
              EntryStateDao.forgetReleased(sql);
              sql.execute(
                  "update job set due_at = now() where kind = 'purge' and subject = ?::uuid", id);
              await()
                  .until(
                      () ->
                          sql.select(
                                  "select not exists (select from job where kind = 'purge' and subject = ?::uuid and due_at < now() + interval '1 minute')",
                                  id)
                              .mapTo(Boolean.class)
                              .one());
            });
  }

  @Test
  void deletesTheFilesByItselfOnceTheDelayIsOver() {
    delay(Duration.ofSeconds(1));

    lake.api().delete(T + "?purgeRequested=true").ok();

    await().until(() -> !LocalFileIO.file(table.location()).exists());
    assertThat(dropped().json().get("dropped")).isEmpty();
    restore().refused(404);
  }

  @Test
  void keepsFilesUndoAndLocationForADelayLongerThanAWeek() {
    delay(Duration.ofDays(20));
    List<String> files = lake.files();
    String metadata = lake.load("t").at("/metadata-location");

    lake.api().delete(T + "?purgeRequested=true").ok();
    assertThat(Instant.parse(dropped().at("/dropped/0/purgeTime")))
        .isEqualTo(Instant.parse(dropped().at("/dropped/0/dropTime")).plus(Duration.ofDays(20)))
        .isEqualTo(Instant.parse(dropped().at("/dropped/0/expireTime")));
    delay(Duration.ZERO);
    letPass(Duration.ofDays(19));

    assertThat(lake.files()).isEqualTo(files);
    for (String location : List.of(table.location(), table.location() + "/data")) {
      lake.create(Lake.table("u").put("location", location)).refused(400, "waits to be purged");
    }
    lake.register("u", metadata).refused(400, "waits to be purged");
    restore().ok();
    assertThat(Lake.contents(table)).containsExactly(row.location());
  }

  @Test
  void aRestoreCallsThePurgeOffEvenIfTheTableIsDroppedAgain() {
    delay(Duration.ofHours(1));
    List<String> files = lake.files();
    lake.api().delete(T + "?purgeRequested=true").ok();

    restore().ok();
    lake.api().delete(T).ok();
    letPass(Duration.ofHours(2));

    assertThat(lake.files()).isEqualTo(files);
    restore().ok();
  }

  @Test
  void aSecondPurgeGetsTheWholeDelay() {
    delay(Duration.ofHours(1));
    lake.api().delete(T + "?purgeRequested=true").ok();
    restore().ok();
    delay(Duration.ofHours(5));
    lake.api().delete(T + "?purgeRequested=true").ok();

    letPass(Duration.ofHours(2));
    assertThat(lake.files()).contains(row.location());

    letPass(Duration.ofHours(3));
    assertThat(lake.files()).isEmpty();
  }

  @Test
  void sparesANewTableOfTheSameName() {
    delay(Duration.ofHours(1));
    lake.api().delete(T + "?purgeRequested=true").ok();
    Table next = lake.newTable("t");
    Lake.append(next);
    List<String> files = lake.filesUnder(next.location());

    letPass(Duration.ofHours(1));

    assertThat(lake.files()).isEqualTo(files);
    assertThat(Lake.contents(next)).hasSize(1);
  }

  @Test
  void ofARestoreAndAPurgeThatRaceExactlyOneSucceeds() {
    for (int round = 0; round < 10; round++) {
      Table raced = lake.newTable("r" + round);
      DataFile file = Lake.append(raced);
      lake.api().delete(TABLES + "/r" + round).ok();
      String path = "/dropped/" + raced.uuid();

      List<Integer> statuses =
          Scratch.inParallel(
              2, i -> lake.tarn().post(path + (i == 0 ? ":restore" : ":purge"), "{}").status());

      assertThat(statuses).containsOnlyOnce(200).allMatch(status -> status < 500);
      await().until(() -> LocalFileIO.file(file.location()).exists() == (statuses.get(0) == 200));
    }
  }

  @Test
  void purgesADroppedTableAtOnceWithoutADelay() {
    lake.api().delete(T).ok();

    assertThat(purge(lake.asNew("editor", ""), false).ok().json()).isEmpty();

    await().until(() -> !LocalFileIO.file(table.location()).exists());
    restore().refused(404);
    purge(lake, false).refused(404);
  }

  @Test
  void onlyAnAdminSkipsOrChangesTheDelay() {
    delay(Duration.ofHours(1));
    Lake editor = lake.asNew("editor", "");
    editor.api().delete(T).ok();

    editor.patch("{`purge-delay`:`0s`}").refused(403, "setIamPolicy");
    purge(editor, true).refused(403, "setIamPolicy");
    String due = purge(editor, false).ok().at("/purgeTime");
    assertThat(dropped().at("/dropped/0/purgeTime")).isEqualTo(due).isNotEmpty();
    editor.api().delete("/namespaces/ns").ok();
    server.catalogs("p").delete("/" + lake.id()).refused(400, "purge --now");
    assertThat(lake.files()).contains(row.location());

    purge(lake, true).ok();
    await().until(() -> !LocalFileIO.file(table.location()).exists());
  }

  @Test
  void deletesNothingOfATableThatTurnsGarbageCollectionOff() {
    lake.setProperty("t", "gc.enabled", "false").ok();
    List<String> files = lake.files();
    lake.api().delete(T).ok();
    purge(lake, true).refused(400, "gc.enabled=false");
    restore().ok();

    delay(Duration.ofHours(1));
    lake.api().delete(T + "?purgeRequested=true").ok();
    letPass(Duration.ofHours(1));

    assertThat(dropped().json().get("dropped")).isEmpty();
    assertThat(lake.files()).isEqualTo(files);
  }

  @Test
  void refusesADelayThatItCannotKeep() {
    lake.patch("{`purge-delay`:`2592001s`}").refused(400, "30 days");
    lake.patch("{`purge-delay`:`-1s`}").refused(400, "seconds");
    Lake bucket = server.newBucketLake();
    bucket.patch("{`purge-delay`:`60s`}").ok();

    bucket.patch("{`credential-mode`:`CREDENTIAL_MODE_END_USER`}").refused(400, "purge-delay");
  }

  @Test
  void inEndUserModeADroppedTableIsPurgedWithTheCallersToken() {
    Lake bucket = server.newBucketLake();
    String path = "/dropped/" + bucket.create("t").at("/metadata/table-uuid") + ":purge";
    bucket.api().delete(T).ok();
    bucket.patch("{`credential-mode`:`CREDENTIAL_MODE_END_USER`}").ok();
    String email = Scratch.unique("ann") + "@example.com";
    server.grant(bucket.prefix(), "editor", "user:" + email);
    Api ann = bucket.as(GOOGLE.userToken(email)).tarn();
    GOOGLE.grant(bucket.id(), email, "roles/storage.objectViewer");

    ann.post(path, "{}").refused(403, "Cloud Storage refuses");
    GOOGLE.grant(bucket.id(), email, "roles/storage.objectUser");
    ann.post(path, "{}").ok();

    assertThat(bucket.files()).isEmpty();
  }
}
