package dev.tarn.table;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Test;

class LoadTest {
  private final Lake lake = TestServer.shared().newBucketLake();

  @Test
  void neverServesAnOverwrittenMetadataFile() {
    Api.Response created = lake.create("t");
    String file = created.at("/metadata-location");
    lake.write(file, new String(GOOGLE.read(file), UTF_8).replace("zstd", "evil"));

    assertThat(lake.load("t").ok().json().get("metadata"))
        .isEqualTo(created.json().get("metadata"));
    try (TestServer cold = TestServer.shared().sibling()) {
      assertThat(lake.on(cold).load("t").refused(500, "overwritten").text())
          .doesNotContain("evil", "gcs.oauth2");
      lake.on(cold).setProperty("t", "k", "v").refused(500, "overwritten");

      String sound =
          lake.write(file.replace("00000-", "00001-"), created.json().get("metadata").toString());
      lake.api()
          .post(
              "/namespaces/ns/register",
              Map.of("name", "t", "metadata-location", sound, "overwrite", true))
          .ok();
      assertThat(lake.on(cold).load("t").ok().at("/metadata-location")).isEqualTo(sound);
    }
  }

  @Test
  void seesAnotherProcessesCommitAtOnce() {
    lake.create("t");
    try (TestServer other = TestServer.shared().sibling()) {
      for (int i = 0; i < 5; i++) {
        lake.on(other).setProperty("t", "n", "" + i).ok();
        assertThat(lake.load("t").at("/metadata/properties/n")).isEqualTo("" + i);
      }
    }
  }

  @Test
  void answers304OnlyForTheSameReply() {
    lake.create("t");
    String etag = lake.api().get(TABLES + "/t").header("ETag");
    Api conditional = lake.api().with("If-None-Match", "\"other\", " + etag);

    assertThat(conditional.get(TABLES + "/t").status()).isEqualTo(304);
    conditional.get(TABLES + "/t?snapshots=refs").ok();
    conditional.vending().get(TABLES + "/t").ok();
    String afterCommit = lake.setProperty("t", "k", "v").header("ETag");
    assertThat(conditional.get(TABLES + "/t").ok().header("ETag")).isEqualTo(afterCommit);
  }

  @Test
  void sendsOnlyReferencedSnapshotsWhenAsked() {
    Table table = lake.newTable("t");
    Lake.append(table);
    long tagged = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createTag("tag", tagged).commit();
    Lake.append(table);
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                table.currentSnapshot().snapshotId(),
                table.location() + "/s.puffin",
                1,
                1,
                List.of()))
        .commit();
    Lake.append(table);

    Api.Response refs = lake.api().get(TABLES + "/t?snapshots=REFS").ok();

    assertThat(
            refs.json()
                .at("/metadata/snapshots")
                .valueStream()
                .map(snapshot -> snapshot.get("snapshot-id").asLong()))
        .containsExactly(tagged, table.currentSnapshot().snapshotId());
    assertThat(refs.at("/metadata-location")).isEqualTo(lake.load("t").at("/metadata-location"));
    assertThat(lake.load("t").json().at("/metadata/snapshots")).hasSize(3);
  }

  @Test
  void writesAndReadsGzippedMetadata() {
    lake.create("t");
    String file =
        lake.setProperty("t", "write.metadata.compression-codec", "GZIP")
            .ok()
            .at("/metadata-location");

    assertThat(
            TableMetadataParser.read(lake.client().loadTable(Lake.name("t")).io(), file)
                .properties())
        .containsValue("GZIP");
    try (TestServer cold = TestServer.shared().sibling()) {
      assertThat(lake.on(cold).load("t").ok().at("/metadata-location"))
          .isEqualTo(file)
          .endsWith(".gz.metadata.json");
    }
  }

  @Test
  void unregistersWithTheLastMetadataAndLeavesTheFiles() {
    lake.create("t");
    String last = lake.setProperty("t", "k", "v").at("/metadata-location");

    Api.Response gone = lake.api().post(TABLES + "/t/unregister", "").ok();

    assertThat(gone.at("/metadata-location")).isEqualTo(last);
    assertThat(gone.at("/metadata/properties/k")).isEqualTo("v");
    lake.setProperty("t", "k", "w").refused(404);
    assertThat(lake.register("back", last).ok().at("/metadata/properties/k")).isEqualTo("v");
  }

  @Test
  void refusesToRegisterAFileThatWouldBreakOutOfAReply() {
    String folder = lake.location() + "/ns/t";
    String file = lake.writeMetadata(folder, folder, Map.of());
    lake.write(
        file,
        new String(GOOGLE.read(file), UTF_8)
            + ",\"config\":{\"gcs.service.host\":\"http://127.0.0.1:1\"}");

    lake.register("t", file).refused(400, "not a JSON object");
  }
}
