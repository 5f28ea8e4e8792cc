package dev.tarn.db;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TarnProcess;
import dev.tarn.testing.remote.Federating;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Has a released Tarn write what {@link ReleasedStateTest} opens. The fixture in the repository is
 * from commit 9522ea4. To write it again, build that commit and run: {@code ./mvnw test
 * -Dtest=ReleasedFixtureWriter -Dtarn.released=ITS_FOLDER/tarn}
 */
@EnabledIfSystemProperty(named = "tarn.released", matches = ".+")
class ReleasedFixtureWriter {
  static final String BUCKET = "released-lake";
  private static final String CATALOG = "projects/p/catalogs/" + BUCKET;
  private static final String ICEBERG = "/iceberg/v1/restcatalog/v1/" + CATALOG;
  private static final String TARN = "/tarn/v1/" + CATALOG;

  private final Path launcher = Path.of(System.getProperty("tarn.released"));

  static void createBucket() {
    GOOGLE.createBucket(BUCKET);
    GOOGLE.grant(BUCKET, Deployment.SERVER_ACCOUNT, "roles/storage.objectUser");
  }

  @Test
  void write() throws IOException {
    createBucket();
    Path backup = Scratch.folder().resolve("backup.zip");
    try (TarnProcess source = serve();
        TarnProcess server = serve(Federating.allow(URI.create(source.url()).getAuthority()));
        var zip =
            new ZipOutputStream(
                Files.newOutputStream(Path.of("src/test/resources/upgrade/9522ea4.zip")))) {
      Lake theirs = newLake(source).withNamespace("theirs");
      Lake.append(
          theirs.client().createTable(TableIdentifier.of("theirs", "imported"), Lake.SCHEMA));
      Lake lake = newLake(server).withNamespace("ns").withNamespace("ns", "inner");
      fill(lake);
      String reader = lake.asNew("viewer", TABLES + "/orders").token();
      String remote = Federating.federate(server, Federating.tarn(theirs)).id();
      run(
          server,
          "import",
          source.uri(),
          "--warehouse=gs://" + BUCKET,
          "--project=p",
          "--catalog=" + BUCKET,
          "--secret-file=" + source.dataDir().resolve("admin-token"),
          "--url=" + server.url());
      run(server, "backup", backup.toString());

      ObjectNode seen =
          Api.JSON
              .createObjectNode()
              .put("day", LocalDate.now(ZoneOffset.UTC).toString())
              .put("reader", reader);
      for (String path :
          List.of(
              ICEBERG + "/namespaces",
              ICEBERG + "/namespaces/ns",
              ICEBERG + "/namespaces?parent=ns",
              ICEBERG + TABLES,
              ICEBERG + "/namespaces/ns/views/v",
              TARN + "/dropped",
              TARN + "/retention",
              TARN + TABLES + "/orders/retention",
              TARN + TABLES + "/orders/history",
              TARN + TABLES + "/orders/lineage",
              "/v1/" + CATALOG + TABLES + "/orders:getIamPolicy",
              "/v1/projects/p/roles",
              "/tarn/v1/serviceAccounts",
              "/iceberg/v1/restcatalog/extensions/" + CATALOG,
              "/iceberg/v1/restcatalog/extensions/projects/p/catalogs/" + remote)) {
        seen.withObjectProperty("replies").set(path, server.admin().get(path).ok().json());
      }
      seen.set(
          "audit",
          server
              .admin()
              .get("/tarn/v1/audit?resource=" + CATALOG + TABLES + "/orders")
              .ok()
              .json()
              .get("events"));
      seen.putPOJO("orders", Lake.contents(lake.client().loadTable(Lake.name("orders"))));
      add(zip, "seen.json", seen.toPrettyString().getBytes(UTF_8));
      add(zip, "backup.zip", Files.readAllBytes(backup));
      add(zip, "secret-key", Files.readAllBytes(server.dataDir().resolve("secret-key")));
      for (String file : lake.files()) {
        add(zip, file.substring("gs://".length()), GOOGLE.read(file));
      }
    }
  }

  private static void fill(Lake lake) {
    lake.api().post("/namespaces/ns/properties", "{`updates`:{`odd`:`tab\\t\\\\. é\\n`}}").ok();
    Table orders = lake.newTable("draft");
    Lake.append(orders);
    lake.rename("draft", "orders").ok();
    orders = lake.client().loadTable(Lake.name("orders"));
    orders.manageSnapshots().createTag("first", orders.currentSnapshot().snapshotId()).commit();
    orders.updateSchema().addColumn("customer", Types.StringType.get()).commit();
    Lake.append(orders);
    Lake.append(lake.newTable("dropped"));
    lake.api().delete(TABLES + "/dropped").ok();
    lake.api().post("/namespaces/ns/views", Lake.view("v")).ok();
    lake.tarn().send("PUT", "/retention", "{`keepSnapshots`:50}").ok();
    lake.tarn()
        .send("PUT", TABLES + "/orders/retention", "{`keepSnapshots`:20,`keepFor`:`86400s`}")
        .ok();
    Api admin = lake.server().admin();
    admin
        .post(
            "/v1/projects/p/roles",
            "{`roleId`:`peek`,`role`:{`includedPermissions`:[`biglake.tables.get`]}}")
        .ok();
    admin
        .post(
            "/api/v1/lineage",
            "{`eventTime`:`%sT00:00:00Z`,`job`:{`namespace`:`n`,`name`:`load`},`inputs`:[{`namespace`:`kafka://k`,`name`:`topic`}],`outputs`:[{`namespace`:`bl://%s`,`name`:`ns.orders`}]}"
                .formatted(LocalDate.now(ZoneOffset.UTC), CATALOG))
        .ok();
  }

  private TarnProcess serve(String... flags) {
    List<String> arguments = new ArrayList<>(List.of("serve", "--port=0"));
    arguments.addAll(Deployment.GOOGLE_FLAGS);
    arguments.addAll(List.of(flags));
    return new TarnProcess(launcher, Scratch.folder(), Map.of("TZ", "UTC"), arguments).awaitReady();
  }

  private void run(TarnProcess server, String... arguments) {
    TarnProcess command =
        new TarnProcess(launcher, server.dataDir(), Map.of("TZ", "UTC"), List.of(arguments));
    assertThat(command.exitCode()).as(command.output()).isZero();
  }

  private static Lake newLake(Deployment server) {
    server
        .catalogs("p")
        .post(
            "?iceberg-catalog-id=" + BUCKET,
            "{`catalog-type`:`CATALOG_TYPE_GCS_BUCKET`,`credential-mode`:`CREDENTIAL_MODE_VENDED_CREDENTIALS`}")
        .ok();
    return new Lake(server, BUCKET, "gs://" + BUCKET, server.token());
  }

  static void add(ZipOutputStream zip, String name, byte[] content) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(content);
  }
}
