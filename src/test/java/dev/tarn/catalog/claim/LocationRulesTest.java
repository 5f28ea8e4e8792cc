package dev.tarn.catalog.claim;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Bucket;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import dev.tarn.testing.google.FakeGoogle;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No location widens a token to another table's files. */
class LocationRulesTest {
  private final Lake lake = TestServer.shared().newBucketLake();
  private final String ns = lake.location() + "/ns";
  private final String victim = ns + "/deep/victim";

  private Api.Response createAt(String name, String location, boolean staged) {
    return lake.create(Lake.table(name).put("location", location).put("stage-create", staged));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "location",
        "write.data.path",
        "write.metadata.path",
        "write.object-storage.path",
        "write.folder-storage.path"
      })
  void refusesAForeignFolderOnEveryPath(String setting) {
    String secret = createAt("victim", victim, false).ok().at("/metadata-location");
    lake.create("mine");
    String elsewhere = "gs://" + Deployment.newBucket() + "/t";
    boolean isLocation = setting.equals("location");

    for (String target :
        List.of(
            victim,
            victim + "/",
            victim + "/metadata",
            ns + "/deep",
            ns,
            lake.location(),
            elsewhere,
            ns + "/x/../deep/victim")) {
      String location = isLocation ? target : ns + "/own";
      Map<String, String> properties = isLocation ? Map.of() : Map.of(setting, target);
      MetadataUpdate update =
          isLocation
              ? new MetadataUpdate.SetLocation(target)
              : new MetadataUpdate.SetProperties(properties);
      String toRegister = lake.writeMetadata(ns + "/own", location, properties);
      List<MetadataUpdate> create =
          new ArrayList<>(
              TableMetadata.newTableMetadata(
                      Lake.SCHEMA, PartitionSpec.unpartitioned(), location, properties)
                  .changes());
      long writes = writes();
      long exchanges = GOOGLE.count(FakeGoogle.Service.STS);

      ObjectNode table =
          Lake.table("thief").put("location", location).putPOJO("properties", properties);
      lake.create(table).refused(400, "Cannot use location");
      lake.create(table.put("stage-create", true)).refused(400, "Cannot use location");
      lake.commit("mine", update).refused(400, "Cannot use location");
      lake.api()
          .post(
              "/transactions/commit",
              Map.of("table-changes", List.of(Lake.change("mine", List.of(), List.of(update)))))
          .refused(400, "Cannot use location");
      lake.api()
          .post(
              TABLES + "/thief",
              Lake.change(
                  "thief", List.of(new UpdateRequirement.AssertTableDoesNotExist()), create))
          .refused(400, "Cannot use location");
      lake.register("thief", toRegister).refused(400, "Cannot use location");

      assertThat(writes()).isEqualTo(writes);
      assertThat(GOOGLE.count(FakeGoogle.Service.STS)).isEqualTo(exchanges);
    }
    lake.register("thief", secret).refused(400, "overlaps");
    assertThat(Bucket.vendedIn(lake.load("mine")).read(secret)).isEqualTo(403);
  }

  private long writes() {
    return GOOGLE.calls().stream()
        .filter(call -> call.target().startsWith(lake.location()) && !call.method().equals("GET"))
        .count();
  }

  @Test
  void keepsPastLocationsClaimedAndReadable() {
    String first = createAt("t", ns + "/old", false).ok().at("/metadata-location");

    String second =
        lake.commit("t", new MetadataUpdate.SetLocation(ns + "/new")).ok().at("/metadata-location");

    Api.Response loaded = lake.load("t");
    assertThat(second).startsWith(ns + "/new/metadata/00001-");
    assertThat(loaded.at("/storage-credentials/0/prefix")).isEqualTo(ns);
    assertThat(Stream.of(first, second).map(Bucket.vendedIn(loaded)::read)).containsOnly(200);
    createAt("u", ns + "/old", false).refused(400, "overlaps");
  }

  @Test
  void bringsPastLocationsBackWhenADroppedTableIsRegistered() {
    Table table = lake.newTable("t");
    DataFile old = Lake.append(table);
    String last =
        lake.commit("t", new MetadataUpdate.SetLocation(ns + "/new")).ok().at("/metadata-location");
    lake.api().delete(TABLES + "/t").ok();

    assertThat(Bucket.vendedIn(lake.register("again", last)).read(old.location())).isEqualTo(200);
  }

  @Test
  void letsOneOfSeveralRacingTablesHaveAFolder() {
    try (TestServer other = TestServer.shared().sibling()) {
      List<Integer> statuses =
          Scratch.inParallel(
              12,
              i ->
                  (i % 2 == 0 ? lake : lake.on(other))
                      .create(Lake.table("t" + i).put("location", ns + "/x".repeat(1 + i % 3)))
                      .status());

      assertThat(statuses).containsOnly(200, 400).containsOnlyOnce(200);
      assertThat(lake.files()).hasSize(1);
    }
  }

  @Test
  void letsACallerTakeTheirOwnReservationAgain() {
    Api.Response first = createAt("t", ns + "/fixed", true).ok();

    createAt("u", ns + "/fixed/inside", true).refused(400, "overlaps");
    createAt("t", ns + "/fixed", true).ok();

    String refresh = first.at("/config/gcs.oauth2.refresh-credentials-endpoint");
    lake.server().admin().get("/iceberg/v1/restcatalog/" + refresh).refused(404);
  }

  @Test
  void makesOtherClaimsWaitForADroppedTablesTokens() {
    createAt("t", victim, false).ok();
    lake.api().delete(TABLES + "/t").ok();

    createAt("u", victim + "/inside", false).refused(400, "tokens may still work");
    lake.api().delete("/namespaces/ns").ok();
    lake.server().catalogs("p").delete("/" + lake.id()).ok();
    lake.server()
        .catalogs("p")
        .post("?iceberg-catalog-id=" + lake.id(), "{`catalog-type`:1,`credential-mode`:2}")
        .ok();
    lake.withNamespace("ns");
    createAt("u", ns + "/deep", false).refused(400, "tokens may still work");

    TestServer.shared()
        .database()
        .useHandle(
            sql ->
                sql.execute(
                    "update entry set released_at = released_at - interval '66 minutes' where metadata_location like ?",
                    victim + "/%"));
    createAt("u", victim + "/inside", false).ok();
  }

  @Test
  void givesNamespacesWhoseNamesFoldAlikeFoldersOfTheirOwn() {
    assertThat(
            Stream.of("日本", "中国")
                .map(
                    name ->
                        lake.api()
                            .post("/namespaces", Map.of("namespace", List.of(name)))
                            .ok()
                            .at("/properties/location")))
        .doesNotHaveDuplicates();
  }

  @Test
  void keepsNamespacesOutOfTables() {
    createAt("t", ns + "/child", false).ok();

    lake.api()
        .post(
            "/namespaces",
            Map.of("namespace", List.of("n"), "properties", Map.of("location", ns + "/child/n")))
        .refused(400, "belongs to a table");
    lake.api()
        .post("/namespaces/ns/properties", Map.of("updates", Map.of("location", ns + "/child")))
        .refused(400, "belongs to a table");
    assertThat(
            lake.api()
                .post("/namespaces", "{`namespace`:[`ns`,`child`]}")
                .ok()
                .at("/properties/location"))
        .startsWith(ns + "/child-");
  }

  @Test
  void refusesALocationTooLongForATokenWhenItIsClaimed() {
    createAt("long", ns + "/" + "x".repeat(400), false).ok();
    createAt("longer", ns + "/" + "y".repeat(600), false).refused(400, "too long");
    lake.setProperty("long", "write.data.path", ns + "/" + "z".repeat(400))
        .refused(400, "too long");
  }

  @Test
  void keepsAGivenLocationAsGiven() {
    Lake local = TestServer.shared().newLocalLake();
    String given = local.location().replace("file://", "file:") + "/ns/t";

    assertThat(
            local
                .create(Lake.table("t").put("location", given + "/"))
                .ok()
                .at("/metadata/location"))
        .isEqualTo(given);
    local
        .create(Lake.table("u").put("location", given.replace("file:", "")))
        .refused(400, "overlaps");
  }

  @Test
  void followsNoSymbolicLinkIntoAnotherTable() throws IOException {
    Lake local = TestServer.shared().newLocalLake();
    File target = LocalFileIO.file(local.create("t").at("/metadata/location"));
    Path link = Files.createSymbolicLink(target.toPath().resolveSibling("link"), target.toPath());

    local.create(Lake.table("u").put("location", "file://" + link)).refused(400, "symbolic link");
  }

  @Test
  void aFolderOutsideTheNamespaceTakesRegisterOnTheCatalog() {
    ObjectNode table =
        Lake.table("t").put("location", lake.location() + "/exports").put("stage-create", true);
    Lake namespaceAdmin = lake.asNew("admin", "/namespaces/ns");

    namespaceAdmin.create(table).refused(403, "biglake.tables.register", lake.prefix());
    // The answer does not tell whether a file is there.
    namespaceAdmin.register("t", lake.location() + "/exports/missing.json").refused(403);
    lake.asNew("admin", "").create(table).ok();
  }

  @Test
  void onlyItsDropperInItsNamespaceNeedNotWaitForADroppedTablesTokens() {
    ObjectNode table = Lake.table("t").put("location", victim);
    createAt("t", victim, false).ok();
    lake.api().delete(TABLES + "/t").ok();

    lake.asNew("admin", "").create(table).refused(400, "tokens may still work");
    lake.withNamespace("other")
        .api()
        .post("/namespaces/other/tables", table)
        .refused(400, "tokens may still work");
    lake.create(table).ok();
  }

  @Test
  void aDroppedTablesFolderTakesTheRightsThatRestoringItWould() {
    // No token is vended on local files, so nothing waits there.
    Lake local = TestServer.shared().newLocalLake().withNamespace("other");
    ObjectNode table = Lake.table("t").put("location", local.location() + "/ns/t");
    local.api().post("/namespaces/other/tables", table).ok();
    local.api().delete("/namespaces/other/tables/t").ok();
    Deployment.Account account = local.server().newAccount();
    local.server().grant(local.prefix() + "/namespaces/ns", "admin", account.member());

    local.as(account.secret()).create(table).refused(403, "dropped");
    local.server().grant(local.prefix() + "/namespaces/other", "editor", account.member());
    local.as(account.secret()).create(table).ok();
  }

  @Test
  void movingANamespaceTakesRegisterOnWhatHoldsIt() {
    lake.withNamespace("ns", "a").withNamespace("ns", "b");
    String nested = "/namespaces/ns%1Fa";
    Map<String, Object> ontoSibling = Map.of("updates", Map.of("location", ns + "/b"));
    Map<String, Object> away = Map.of("updates", Map.of("location", lake.location() + "/free"));
    Api parentAdmin = lake.asNew("admin", "/namespaces/ns").api();

    lake.asNew("admin", nested).api().post(nested + "/properties", ontoSibling).refused(403);
    lake.asNew("editor", nested)
        .api()
        .post(nested + "/properties", Map.of("updates", Map.of("location", ns + "/a/v2")))
        .ok();
    parentAdmin.post(nested + "/properties", ontoSibling).ok();
    parentAdmin.post(nested + "/properties", away).refused(403);
    parentAdmin.post("/namespaces/ns/properties", away).refused(403);
    lake.asNew("admin", "").api().post("/namespaces/ns/properties", away).ok();
  }
}
