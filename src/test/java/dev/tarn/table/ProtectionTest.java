package dev.tarn.table;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

class ProtectionTest {
  private static final String T = TABLES + "/t";

  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newLocalLake();
  private final Table table = lake.newTable("t");

  private static Api.Response protect(Lake caller, String path, boolean enabled) {
    return caller.tarn().send("PUT", path + "/protection", Map.of("enabled", enabled));
  }

  @Test
  void refusesEveryWayOfRemovingTheTableUntilItIsLifted() {
    Lake.append(table);
    String folder = lake.location() + "/ns/other";
    String other = lake.writeMetadata(folder, folder, Map.of());
    List<String> files = lake.files();
    protect(lake, T, true).ok();

    lake.api().delete(T).refused(400, "Cannot drop ns.t", "tarn tables unprotect");
    lake.api().delete(T + "?purgeRequested=true").refused(400, "protected");
    lake.api().post(T + "/unregister", "{}").refused(400, "protected");
    lake.api()
        .post(
            "/namespaces/ns/register",
            Map.of("name", "t", "metadata-location", other, "overwrite", true))
        .refused(400, "protected");
    lake.patch("{`purge-delay`:`60s`}").ok();
    lake.api().delete(T + "?purgeRequested=true").refused(400, "protected");
    lake.api().delete("/namespaces/ns").refused(409);
    server.catalogs("p").delete("/" + lake.id()).refused(400, "not empty");

    assertThat(lake.files()).isEqualTo(files);
    assertThat(Lake.contents(table)).hasSize(1);
    assertThat(lake.tarn().get("/dropped").json().get("dropped")).isEmpty();
    assertThat(lake.tarn().get(TABLES).at("/tables/0/protected")).isEqualTo("true");
    protect(lake, T, false).ok();
    lake.api().delete(T).ok();
  }

  @Test
  void staysThroughCommitsAReplaceAndARename() {
    protect(lake, T, true).ok();

    Lake.append(table);
    lake.client().buildTable(Lake.name("t"), Lake.SCHEMA).replaceTransaction().commitTransaction();
    lake.asNew("editor", "").rename("t", "u").ok();

    assertThat(lake.tarn().get(TABLES + "/u/protection").at("/enabled")).isEqualTo("true");
    lake.api().delete(TABLES + "/u").refused(400, "protected");
  }

  @Test
  void anEditorCanNeitherLiftItNorMoveTheTableToWhereTheyAreAdmin() {
    lake.withNamespace("mine");
    Deployment.Account account = server.newAccount();
    server.grant(lake.prefix(), "editor", account.member());
    server.grant(lake.prefix() + "/namespaces/mine", "admin", account.member());
    Lake editor = lake.as(account.secret());
    String move =
        "{`source`:{`namespace`:[`ns`],`name`:`t`},`destination`:{`namespace`:[`mine`],`name`:`t`}}";
    protect(lake, T, true).ok();

    protect(editor, T, false).refused(403, "tables.setIamPolicy");
    editor.api().post("/tables/rename", move).refused(400, "Cannot move ns.t", "protected");

    lake.api().post("/tables/rename", move).ok();
  }

  @Test
  void ofADropAndAProtectThatRaceExactlyOneSucceeds() {
    for (int round = 0; round < 20; round++) {
      String path = TABLES + "/r" + round;
      lake.create("r" + round);

      List<Integer> statuses =
          Scratch.inParallel(
              2, i -> (i == 0 ? protect(lake, path, true) : lake.api().delete(path)).status());

      assertThat(statuses).isIn(List.of(200, 400), List.of(404, 204));
    }
  }

  @Test
  void takesNoEmptyBodyForFalse() {
    lake.tarn().send("PUT", T + "/protection", "{}").refused(400, "enabled");
  }
}
