package dev.tarn.table.commit;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Bucket;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Registering a table with another UUID over a name drops the table that had it. */
class RegisterOverwriteTest {
  private final Lake lake = TestServer.shared().newBucketLake();
  private final Api.Response old = lake.create("t");
  private final String oldFile = old.at("/metadata-location");
  private final String folder = lake.location() + "/ns/new";

  private static Api.Response overwrite(Api api, String file) {
    return api.vending()
        .post(
            "/namespaces/ns/register",
            Map.of("name", "t", "metadata-location", file, "overwrite", true));
  }

  private List<String> dropped() {
    return lake.tarn().get("/dropped").ok().json().findValuesAsText("id");
  }

  @Test
  void theNewTableHasNeitherTheOldOnesFoldersNorItsGrants() {
    Lake ofOld = lake.asNew("viewer", TABLES + "/t");
    String file = lake.writeMetadata(folder, folder, Map.of());
    Api resending = lake.api().with("Idempotency-Key", UUID.randomUUID().toString());

    Bucket token = Bucket.vendedIn(overwrite(resending, file));

    assertThat(token.read(file)).isEqualTo(200);
    assertThat(token.read(oldFile)).isEqualTo(403);
    assertThat(overwrite(resending, file).ok().at("/metadata-location")).isEqualTo(file);
    ofOld.load("t").refused(404);
    assertThat(dropped()).containsExactly(old.at("/metadata/table-uuid"));
    lake.tarn().post("/dropped/" + dropped().get(0) + ":restore", Map.of("name", "back")).ok();
    assertThat(lake.load("back").at("/metadata-location")).isEqualTo(oldFile);
  }

  @Test
  void aTableThatWasMadeAnewInTheSameFolderTakesItOver() {
    Lake ofOld = lake.asNew("viewer", TABLES + "/t");
    String same = old.at("/metadata/location");

    overwrite(lake.api(), lake.writeMetadata(same + "/in", same + "/in", Map.of()))
        .refused(400, "overlaps");
    assertThat(lake.load("t").at("/metadata-location")).isEqualTo(oldFile);
    overwrite(lake.api(), lake.writeMetadata(same, same, Map.of())).ok();

    ofOld.load("t").refused(404);
  }

  @Test
  void anotherVersionOfTheSameTableKeepsItsGrants() {
    Lake viewer = lake.asNew("viewer", TABLES + "/t");
    lake.setProperty("t", "k", "v").ok();

    overwrite(lake.api(), oldFile).ok();

    assertThat(viewer.load("t").ok().at("/metadata-location")).isEqualTo(oldFile);
    assertThat(dropped()).isEmpty();
  }

  @Test
  void takesThePermissionToDrop() {
    Map<String, Object> role = Map.of("includedPermissions", List.of("biglake.tables.register"));
    String registrar =
        lake.server()
            .admin()
            .post(
                "/v1/projects/p/roles",
                Map.of("roleId", Scratch.unique("r").replace('-', '_'), "role", role))
            .ok()
            .at("/name");

    overwrite(lake.asNew(registrar, "").api(), lake.writeMetadata(folder, folder, Map.of()))
        .refused(403, "tables.delete");
  }
}
