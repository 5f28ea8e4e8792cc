package dev.tarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.storage.blob.BlobContainerClient;
import dev.tarn.storage.Location;
import dev.tarn.storage.StoreContract;
import dev.tarn.storage.s3.AwsSettings;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import dev.tarn.testing.azure.Azurite;
import dev.tarn.testing.azure.FakeEntra;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The server's own use of Azure's storage, against Azurite, which has no hierarchical namespace.
 */
@Tag("azurite")
class AzuriteIT {
  private static FakeEntra entra;
  private static Azurite azurite;
  private static TestServer tarn;

  private final String id = Scratch.unique("container");
  private final BlobContainerClient container = azurite.owner().createBlobContainer(id);
  private final String location = "abfss://" + id + "@lake.dfs.core.windows.net";

  @BeforeAll
  static void start() throws Exception {
    entra = new FakeEntra();
    azurite = new Azurite(entra);
    tarn = entra.serve(azurite.endpoint(), FakeEntra.SECRET);
  }

  @AfterAll
  static void stop() {
    tarn.close();
    azurite.close();
    entra.close();
  }

  @Test
  void keepsTheStoresContract() {
    Location folder = Location.parse(location + "/t");
    StoreContract.check(
        StoreContract.open(
            folder, AwsSettings.DEFAULT, entra.settings(azurite.endpoint(), FakeEntra.SECRET)),
        folder);
  }

  @Test
  void createsCommitsLoadsAndPurgesWithoutVending() {
    create("CREDENTIAL_MODE_END_USER").ok();
    Lake lake = new Lake(tarn, id, location, tarn.token()).withNamespace("ns");

    assertThat(lake.create("t").text()).doesNotContain("sas-token");
    lake.setProperty("t", "k", "v").ok();

    assertThat(container.listBlobs()).hasSize(2);
    try (TestServer cold = tarn.sibling()) {
      assertThat(lake.on(cold).load("t").at("/metadata/properties/k")).isEqualTo("v");
    }
    lake.api().delete(Lake.TABLES + "/t?purgeRequested=true").ok();
    await().untilAsserted(() -> assertThat(container.listBlobs()).isEmpty());
  }

  @Test
  void refusesToVendWithoutAHierarchicalNamespace() {
    create("CREDENTIAL_MODE_VENDED_CREDENTIALS").refused(400, "no hierarchical namespace");

    create("CREDENTIAL_MODE_END_USER").ok();
    new Lake(tarn, id, location, tarn.token())
        .patch("{`credential-mode`:`CREDENTIAL_MODE_VENDED_CREDENTIALS`}")
        .refused(400, "no hierarchical namespace");
  }

  private Api.Response create(String mode) {
    return tarn.catalogs("p")
        .post(
            "?iceberg-catalog-id=" + id,
            Map.of(
                "catalog-type",
                "CATALOG_TYPE_BIGLAKE",
                "credential-mode",
                mode,
                "default-location",
                location));
  }
}
