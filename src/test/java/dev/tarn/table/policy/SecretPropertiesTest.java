package dev.tarn.table.policy;

import static dev.tarn.testing.Lake.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataUpdate;
import org.junit.jupiter.api.Test;

/** What an engine signs in with is neither stored nor served as a property. */
class SecretPropertiesTest {
  private static final String SECRET = "hush-hush";

  /** Names that only resemble a secret's, and text that moves byte offsets. */
  private static final Map<String, String> HARMLESS =
      Map.of(
          "comment", "Blåbær \"token\" 日本",
          "resume-token", "42",
          "is_secret", "no",
          "token-refresh-enabled", "true",
          "connector", "iceberg",
          "catalog-name", "tarn");

  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newBucketLake();
  private final Map<String, String> options = flinkOptions();

  private static Map<String, String> flinkOptions() {
    Map<String, String> options = new HashMap<>(HARMLESS);
    List.of(
            "token",
            " Token",
            "credential",
            "option.credential",
            "header.Authorization",
            "rest.auth.basic.password",
            "rest.secret-access-key",
            "rest.session-token",
            "gcp.auth.credentials-json",
            "urn:ietf:params:oauth:token-type:jwt",
            "src-catalog",
            "io-impl",
            "s3.endpoint",
            "s3.secret-access-key",
            "option.adls.account-key",
            "option.adls.token",
            "option.hf.token",
            "dlf.access-key-secret",
            "gcs.oauth2.token")
        .forEach(key -> options.put(key, SECRET));
    options.put("uri", "jdbc:postgresql://db/catalog?user=flink&password=" + SECRET);
    return options;
  }

  private static void assertClean(Api.Response reply, String pointer) {
    assertThat(reply.ok().text()).doesNotContain(SECRET);
    HARMLESS.forEach((key, value) -> assertThat(reply.at(pointer + "/" + key)).isEqualTo(value));
  }

  private static void assertClean(Api.Response reply) {
    assertClean(reply, "/metadata/properties");
  }

  private static String stored(String file) {
    return new String(Deployment.GOOGLE.read(file), UTF_8);
  }

  private ObjectNode view(String name) throws IOException {
    return (ObjectNode) Api.JSON.readTree(Lake.view(name).replace('`', '"'));
  }

  @Test
  void everyWriteSucceedsAndStoresNone() throws IOException {
    List<MetadataUpdate> set = List.of(new MetadataUpdate.SetProperties(options));
    lake.create("altered");
    lake.create("together");
    lake.api().post("/namespaces/ns/views", view("w")).ok();

    assertClean(lake.create(Lake.table("t").putPOJO("properties", options)));
    assertClean(
        lake.create(Lake.table("s").put("stage-create", true).putPOJO("properties", options)));
    assertClean(lake.commit("altered", set.get(0)));
    lake.api()
        .post(
            "/transactions/commit",
            Map.of("table-changes", List.of(Lake.change("together", List.of(), set))))
        .ok();
    assertClean(lake.load("together"));
    lake.client()
        .buildTable(Lake.name("ctas"), Lake.SCHEMA)
        .withProperties(options)
        .createTransaction()
        .commitTransaction();
    assertClean(lake.load("ctas"));
    assertClean(lake.api().post("/namespaces/ns/views", view("v").putPOJO("properties", options)));
    assertClean(lake.api().post("/namespaces/ns/views/w", Lake.change("w", List.of(), set)));

    assertThat(lake.files()).isNotEmpty().noneMatch(file -> stored(file).contains(SECRET));
  }

  @Test
  void aFileThatHoldsThemIsServedWithoutAndItsNextVersionHasNone() {
    String folder = lake.location() + "/ns/old";
    String file = lake.writeMetadata(folder, folder, options);

    assertClean(lake.register("t", file));
    try (TestServer cold = server.sibling()) {
      assertClean(lake.on(cold).load("t"));
      assertClean(lake.on(cold).api().get(TABLES + "/t?snapshots=refs"));
    }
    Api.Response next = lake.setProperty("t", "k", "v");

    assertClean(next);
    assertThat(stored(next.at("/metadata-location"))).doesNotContain(SECRET);
    assertThat(stored(file)).contains(SECRET);
  }

  @Test
  void aViewsFileThatHoldsThemIsServedWithout() throws IOException {
    String folder = lake.location() + "/ns/old";
    ObjectNode metadata =
        (ObjectNode) lake.api().post("/namespaces/ns/views", view("v")).ok().json().get("metadata");
    metadata.put("location", folder).set("properties", Api.JSON.valueToTree(options));
    String file = lake.write(folder + "/metadata/00000-a.metadata.json", metadata.toPrettyString());

    assertClean(
        lake.api()
            .post("/namespaces/ns/register-view", Map.of("name", "w", "metadata-location", file)));
    assertClean(lake.api().get("/namespaces/ns/views/w"));
  }

  @Test
  void aNamespaceStoresNoneAndServesNoneThatItHeld() {
    assertClean(
        lake.api().post("/namespaces", Map.of("namespace", List.of("n"), "properties", options)),
        "/properties");
    lake.api().post("/namespaces/ns/properties", Map.of("updates", options)).ok();
    server
        .database()
        .useHandle(
            sql -> {
              String mine = " where starts_with(prefix, '" + lake.location() + "/')";
              assertThat(sql.select("select properties from namespace" + mine).mapTo(String.class))
                  .hasSize(2)
                  .noneMatch(stored -> stored.contains(SECRET));
              sql.execute(
                  "update namespace set properties = properties || jsonb_build_object('token', ?)"
                      + mine,
                  SECRET);
            });

    assertClean(lake.api().get("/namespaces/ns"), "/properties");
  }
}
