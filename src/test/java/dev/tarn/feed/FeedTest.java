package dev.tarn.feed;

import static dev.tarn.testing.Lake.TABLES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

class FeedTest {
  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newLocalLake();

  private static String now(Lake as) {
    return as.tarn().get("/changes?after=now").ok().at("/next");
  }

  private static List<String> lines(Api.Response page) {
    return page.ok()
        .json()
        .get("changes")
        .valueStream()
        .map(
            change ->
                change.get("type").asText()
                    + " "
                    + path(change, "namespace", "name")
                    + (change.has("previousName")
                        ? " from " + path(change, "previousNamespace", "previousName")
                        : ""))
        .toList();
  }

  private static String path(JsonNode change, String namespace, String name) {
    return Stream.concat(change.get(namespace).valueStream(), Stream.of(change.get(name)))
        .map(JsonNode::asText)
        .filter(part -> !part.isEmpty())
        .collect(joining("."));
  }

  /** Moves a table between names that are written as namespace.name. */
  static void move(Lake lake, String from, String to) {
    String name = "{`namespace`:[`$1`],`name`:`$2`}";
    lake.api()
        .post(
            "/tables/rename",
            "{`source`:%s,`destination`:%s}"
                .formatted(
                    from.replaceFirst("(.*)\\.(.*)", name), to.replaceFirst("(.*)\\.(.*)", name)))
        .ok();
  }

  private void commit(String namespace, String table) {
    lake.api()
        .post(
            "/namespaces/" + namespace + "/tables/" + table,
            "{`updates`:[{`action`:`set-properties`,`updates`:{`k`:`" + UUID.randomUUID() + "`}}]}")
        .ok();
  }

  /** Starts a long poll, and returns once it has had time to begin waiting. */
  private static CompletableFuture<Api.Response> poll(Lake as, String query) {
    var answer =
        CompletableFuture.supplyAsync(
            () -> as.tarn().get("/changes?" + query), run -> new Thread(run).start());
    await().during(Duration.ofMillis(300)).until(() -> !answer.isDone());
    return answer;
  }

  @Test
  void cutsShortAnAbsurdBranchNameOrOperation() {
    Table table = lake.newTable("t");
    String after = now(lake);
    Snapshot snapshot = table.newFastAppend().appendFile(Lake.dataFile(table)).apply();
    String commit =
        Lake.appendRequest("t", snapshot)
            .toString()
            .replace("\"main\"", '"' + "b".repeat(20_000) + '"')
            .replace("\"append\"", '"' + "o".repeat(500_000) + '"');
    lake.api().post(TABLES + "/t", commit).ok();

    Api.Response page = lake.tarn().get("/changes?after=" + after).ok();

    assertThat(page.text().length()).isLessThan(2000);
    assertThat(page.at("/changes/0/branch")).startsWith("'bbb");
    assertThat(page.at("/changes/0/operation")).startsWith("'ooo");
  }

  @Test
  void tellsOfEveryKindOfChangeInOrderAndOfNoOtherCatalog() {
    lake.api().post("/namespaces/ns/properties", "{`updates`:{`k`:`v`}}").ok();
    String id = lake.create("a").at("/metadata/table-uuid");
    server.newLocalLake().create("elsewhere");
    String file = lake.setProperty("a", "k", "v").ok().at("/metadata-location");
    lake.setProperty("absent", "k", "v").refused(404);
    lake.create(Lake.table("staged").put("stage-create", true)).ok();
    lake.rename("a", "b").ok();
    lake.api().delete(TABLES + "/b").ok();
    lake.tarn().post("/dropped/" + id + ":restore", "{}").ok();
    lake.api().post(TABLES + "/b/unregister", "").ok();
    lake.register("c", file).ok();
    lake.api().delete(TABLES + "/c?purgeRequested=true").ok();
    lake.api().post("/namespaces/ns/views", Lake.view("v")).ok();
    lake.patch("{`description`:`d`}").ok();
    lake.withNamespace("ns", "in").api().delete("/namespaces/ns%1Fin").ok();

    List<String> all = lines(lake.tarn().get("/changes"));

    assertThat(all)
        .containsExactly(
            "namespace.create ns",
            "namespace.update ns",
            "table.create ns.a",
            "table.commit ns.a",
            "table.rename ns.b from ns.a",
            "table.drop ns.b",
            "table.restore ns.b",
            "table.drop ns.b",
            "table.create ns.c",
            "table.drop ns.c",
            "view.create ns.v",
            "namespace.create ns.in",
            "namespace.drop ns.in");
    List<String> paged = new ArrayList<>();
    String next = "";
    for (boolean more = true; more; ) {
      Api.Response page = lake.tarn().get("/changes?pageSize=2&after=" + next);
      paged.addAll(lines(page));
      next = page.at("/next");
      more = page.json().get("more").asBoolean();
    }
    assertThat(paged).isEqualTo(all);
    Api.Response whole = lake.tarn().get("/changes");
    assertThat(lines(lake.tarn().get("/changes?after=" + whole.at("/changes/3/cursor"))))
        .isEqualTo(all.subList(4, 13));
    assertThat(lines(lake.tarn().get("/changes?since=" + whole.at("/changes/3/time"))))
        .isEqualTo(all.subList(4, 13));
    assertThat(lines(lake.tarn().get("/changes?since=2001-01-01T00:00:00Z"))).isEqualTo(all);
    assertThat(lines(lake.tarn().get("/changes?namespace=ns%1Fin"))).isEqualTo(all.subList(11, 13));
  }

  @Test
  void aCommitCarriesItsOperationBranchSnapshotAndRows() {
    Table table = lake.newTable("t");
    DataFile first = Lake.append(table);
    long before = table.currentSnapshot().snapshotId();
    String cursor = now(lake);
    table
        .newOverwrite()
        .deleteFile(first)
        .addFile(Lake.dataFile(table))
        .addFile(Lake.dataFile(table))
        .commit();
    table.newFastAppend().appendFile(Lake.dataFile(table)).toBranch("audit").commit();

    Api.Response page = lake.tarn().get("/changes?after=" + cursor).ok();

    assertThat(
            Stream.of(
                    "member",
                    "operation",
                    "branch",
                    "snapshotId",
                    "previousSnapshotId",
                    "addedRows",
                    "deletedRows",
                    "totalRows")
                .map(field -> page.at("/changes/0/" + field)))
        .containsExactly(
            "administrator",
            "overwrite",
            "main",
            "" + table.currentSnapshot().snapshotId(),
            "" + before,
            "2",
            "1",
            "2");
    assertThat(page.at("/changes/1/branch")).isEqualTo("audit");
  }

  @Test
  void aMoveAcrossGrantsRevealsNothingOfTheOtherSide() {
    Lake viewer = lake.withNamespace("secret").asNew("metadataViewer", "/namespaces/ns");
    lake.api().post("/namespaces/secret/tables", Lake.table("secret1")).ok();
    commit("secret", "secret1");
    move(lake, "secret.secret1", "ns.arrived");
    commit("ns", "arrived");
    lake.create("leaves");
    move(lake, "ns.leaves", "secret.secret2");
    commit("secret", "secret2");
    lake.api().delete("/namespaces/secret/tables/secret2").ok();
    lake.rename("arrived", "last").ok();
    lake.api().delete(TABLES + "/last").ok();

    Api.Response page = viewer.tarn().get("/changes");

    assertThat(lines(page))
        .containsExactly(
            "namespace.create ns",
            "table.create ns.arrived",
            "table.commit ns.arrived",
            "table.drop ns.leaves",
            "table.rename ns.last from ns.arrived",
            "table.drop ns.last");
    assertThat(page.text()).doesNotContain("secret");
    assertThat(lines(lake.tarn().get("/changes?namespace=ns")))
        .contains("table.rename secret.secret2 from ns.leaves");
  }

  @Test
  void aGrantOnATableFollowsItAndEndsWithIt() {
    lake.withNamespace("secret")
        .api()
        .post("/namespaces/secret/tables", Lake.table("secret1"))
        .ok();
    move(lake, "secret.secret1", "ns.t");
    lake.create("secret2");
    lake.create("kept");
    Deployment.Account account = server.newAccount();
    Stream.of("/t", "/kept")
        .forEach(name -> server.grant(lake.prefix() + TABLES + name, "viewer", account.member()));
    Api feed = lake.as(account.secret()).tarn();
    lake.rename("t", "u").ok();

    assertThat(lines(feed.get("/changes")))
        .containsExactly(
            "table.create ns.u",
            "table.rename ns.t",
            "table.create ns.kept",
            "table.rename ns.u from ns.t");
    assertThat(feed.get("/changes").text()).doesNotContain("secret");

    lake.api().delete(TABLES + "/u").ok();
    lake.create("u");
    await()
        .untilAsserted(
            () -> assertThat(lines(feed.get("/changes"))).containsExactly("table.create ns.kept"));
  }

  @Test
  void aPollWaitsThroughHiddenChangesAndWakesForOneFromAnotherProcess() {
    Lake viewer = lake.withNamespace("open").asNew("viewer", "/namespaces/open");
    String start = now(viewer);
    var timesOut = poll(viewer, "wait=2s&after=" + start);
    var wakes = poll(viewer, "wait=60s&after=" + start);
    lake.create("hidden");

    assertThat(lines(timesOut.join())).isEmpty();
    assertThat(lines(lake.tarn().get("/changes?after=" + timesOut.join().at("/next")))).isEmpty();
    assertThat(wakes).isNotDone();
    try (TestServer other = server.sibling()) {
      lake.on(other).api().post("/namespaces/open/tables", Lake.table("t")).ok();
    }
    await().until(wakes::isDone);
    assertThat(lines(wakes.join())).containsExactly("table.create open.t");
  }

  @Test
  void aPollGetsNothingOnceItsTokenIsRevoked() {
    Deployment.Account account = server.newAccount();
    server.grant(lake.prefix(), "viewer", account.member());
    var waiting = poll(lake.as(account.secret()), "wait=60s&after=now");

    server.admin().post("/tarn/v1/serviceAccounts/" + account.id() + ":rotate", "{}").ok();
    lake.create("t");

    waiting.join().refused(401);
  }

  /** There are more polls than the server has threads, or a catalog has slots. */
  @Test
  void waitingPollsHoldNoThreadAndNoSlot() {
    URI feed = URI.create(lake.tarn().base() + "/changes?wait=60s&after=" + now(lake));
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest request =
        HttpRequest.newBuilder(feed).header("Authorization", "Bearer " + lake.token()).build();
    List<CompletableFuture<HttpResponse<String>>> polls = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      polls.add(http.sendAsync(request, HttpResponse.BodyHandlers.ofString()));
      if (i % 20 == 0) {
        lake.api().get(TABLES).ok();
      }
    }

    assertThat(polls).noneMatch(CompletableFuture::isDone);
    lake.create("wakes");
    assertThat(polls).allSatisfy(poll -> assertThat(poll.join().body()).contains("\"wakes\""));
  }

  @Test
  void aServerThatStopsAnswersItsPolls() {
    CompletableFuture<Api.Response> waiting;
    try (TestServer other = server.sibling()) {
      waiting = poll(lake.on(other), "wait=60s&after=" + now(lake.on(other)));
    }
    assertThat(lines(waiting.join())).isEmpty();
  }

  @Test
  void refusesWhatItCannotRead() {
    Api feed = lake.tarn().under("/changes?");
    String position = now(lake).replaceFirst("\\..*", "");

    for (String cursor : List.of("junk", "1", "-1.", "9".repeat(30) + ".", "%00")) {
      feed.get("after=" + cursor).refused(400, "cursor");
    }
    feed.get("wait=30").refused(400, "30s");
    feed.get("after=now&since=2026-01-01T00:00:00Z").refused(400, "Give one");
    feed.get("after=+" + Ascii.toUpperCase(now(lake)) + "%0D%0A&wait=").ok();
    feed.get("after=" + position + "." + UUID.randomUUID()).refused(410, "restored");
    feed.get("after=999999999999." + UUID.randomUUID()).refused(410, "after=now");
  }
}
