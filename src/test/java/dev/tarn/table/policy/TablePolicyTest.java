package dev.tarn.table.policy;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.BadRequestException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TablePolicyTest {
  private static final int LIMIT = 1_048_576;

  private final Lake lake = TestServer.shared().newBucketLake();
  private final Table table = lake.newTable("t");
  private final String folder = lake.location() + "/ns/other";

  private String current() {
    return lake.load("t").at("/metadata-location");
  }

  @ParameterizedTest
  @CsvSource({
    "format-version, 1, version 2 only",
    "format-version, 3, version 2 only",
    "write.format.default, orc, Parquet",
    "write.delete.format.default, AVRO, Parquet",
    "gcs.service.host, http://127.0.0.1:1, storage host",
    "S3.endpoint, http://127.0.0.1:1, storage host",
    "s3.access-key-id, x, storage host",
    "client.refresh-credentials-endpoint, http://127.0.0.1:1, storage host",
    "adls.connection-string.a.dfs.core.windows.net, http://127.0.0.1:1, storage host",
    "py-io-impl, x, storage host"
  })
  void refusesOnEveryPath(String key, String value, String reason) {
    Map<String, String> properties = Map.of(key, value);
    String before = current();
    ObjectNode create = Lake.table("u").putPOJO("properties", properties);
    JsonNode change =
        Lake.change("t", List.of(), List.of(new MetadataUpdate.SetProperties(properties)));

    assertThat(lake.create(create).refused(400, reason).at("/error/type"))
        .isEqualTo("BadRequestException");
    lake.create(create.put("stage-create", true)).refused(400, reason);
    lake.api().post(TABLES + "/t", change).refused(400, reason);
    lake.api()
        .post("/transactions/commit", Map.of("table-changes", List.of(change)))
        .refused(400, reason);
    assertThat(lake.files()).containsExactly(before);
    lake.register("u", lake.writeMetadata(folder, folder, properties)).refused(400, reason);
    lake.load("u").refused(404);
  }

  @Test
  void refusesAnUpgradeAndAdmitsParquetInAnyCase() {
    lake.commit("t", new MetadataUpdate.UpgradeFormatVersion(3)).refused(400, "version 2 only");
    lake.setProperty("t", "write.format.default", "PARQUET").ok();
  }

  @Test
  void refusesDataAndDeleteFilesOfOtherFormats() {
    String before = current();
    DataFile orc = Lake.dataFile(table.location() + "/data/f.orc");
    var avroDeletes =
        FileMetadata.deleteFileBuilder(table.spec())
            .ofPositionDeletes()
            .withPath(table.location() + "/data/d.avro")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();

    assertThatThrownBy(table.newAppend().appendFile(orc)::commit)
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining("ORC");
    assertThatThrownBy(table.newRowDelta().addDeletes(avroDeletes)::commit)
        .hasMessageContaining("AVRO");
    assertThat(lake.files()).containsExactly(before);
  }

  @Test
  void checksTheFilesOfACreateAndOfARegisteredTable() {
    Transaction create = lake.client().buildTable(Lake.name("u"), Lake.SCHEMA).createTransaction();
    create.newFastAppend().appendFile(Lake.dataFile(create.table().location() + "/f.orc")).commit();
    TableMetadata staged = ((BaseTransaction) create).currentMetadata();
    String file =
        lake.write(
            staged.location() + "/metadata/1.metadata.json", TableMetadataParser.toJson(staged));

    lake.register("v", file).refused(400, "ORC");
    assertThatThrownBy(create::commitTransaction).hasMessageContaining("ORC");
    assertThat(lake.api().get(TABLES).json().findValuesAsText("name")).containsExactly("t");
  }

  @Test
  void refusesAFileThatTheTablesTokensCouldNotRead() {
    assertThatThrownBy(
            table.newAppend().appendFile(Lake.dataFile(table.location() + "2/f.parquet"))::commit)
        .hasMessageContaining("outside the table's locations");
  }

  @Test
  void refusesManifestsThatAreMissingBrokenOrForeign() {
    Snapshot snapshot = table.newFastAppend().appendFile(Lake.dataFile(table)).apply();
    String request = Lake.appendRequest("t", snapshot).toString();
    String manifest = snapshot.allManifests(table.io()).get(0).path();
    String list = "\"manifest-list\":\"" + snapshot.manifestListLocation() + "\"";

    lake.api()
        .post(TABLES + "/t", request.replace(list, "\"manifests\":[]"))
        .refused(400, "no manifest list");
    lake.api()
        .post(TABLES + "/t", request.replace(table.location(), folder))
        .refused(400, "outside the table's locations");
    lake.write(manifest, "not Avro");
    lake.api().post(TABLES + "/t", request).refused(400, "is not a manifest");
    GOOGLE.delete(manifest);
    lake.api().post(TABLES + "/t", request).refused(400, "does not exist");
  }

  /** Sets a property that brings the next metadata file to exactly this size. */
  private Api.Response growTo(int bytes) {
    lake.setProperty("t", "write.metadata.previous-versions-max", "1").ok();
    int size = GOOGLE.read(lake.setProperty("t", "bulk", "").ok().at("/metadata-location")).length;
    return lake.setProperty("t", "bulk", "x".repeat(bytes - size));
  }

  @Test
  void admitsTheLimitAndNotOneByteMore() {
    growTo(LIMIT + 1)
        .refused(400, "1,048,577 bytes", "limit of 1,048,576", "properties take 99%", "'bulk'");

    assertThat(GOOGLE.read(growTo(LIMIT).ok().at("/metadata-location"))).hasSize(LIMIT);
  }

  @Test
  void letsATableAtTheLimitBeRepairedButNotGrow() {
    growTo(LIMIT).ok();

    lake.setProperty("t", "k", "v").refused(400, "ALTER TABLE ns.t UNSET TBLPROPERTIES ('bulk')");
    lake.setProperty("t", "history.expire.min-snapshots-to-keep", "1".repeat(1000)).refused(400);
    lake.setProperty("t", "history.expire.max-snapshot-age-ms", "1000").ok();
    lake.setProperty("t", "gc.enabled", "true").ok();
    lake.commit("t", new MetadataUpdate.RemoveProperties(Set.of("absent"))).ok();
    lake.setProperty("t", "gc.enabled", "no").ok();
    lake.commit("t", new MetadataUpdate.RemoveProperties(Set.of("bulk"))).ok();
    lake.setProperty("t", "k", "v").ok();
  }

  @Test
  void holdsTheLimitOnCreateAndRegisterUntilItIsRaised() {
    Map<String, String> bulk = Map.of("bulk", "x".repeat(LIMIT));
    String file = lake.writeMetadata(folder, folder, bulk);
    ObjectNode create = Lake.table("u").putPOJO("properties", bulk);

    lake.create(create).refused(400, "over the limit");
    lake.create(create.deepCopy().put("stage-create", true)).refused(400, "over the limit");
    lake.register("v", file).refused(400, "over the limit", "max-metadata-bytes");

    lake.patch("{`max-metadata-bytes`:`2000000`}").ok();
    lake.create(create).ok();
    lake.register("v", file).ok();
  }
}
