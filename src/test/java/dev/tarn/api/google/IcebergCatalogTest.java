package dev.tarn.api.google;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.CatalogSettings;
import dev.tarn.http.FieldMask;
import dev.tarn.http.Json;
import dev.tarn.http.RecordReader;
import dev.tarn.testing.Scratch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an update changes, and what it must leave alone. */
class IcebergCatalogTest {
  private static final CatalogName NAME = new CatalogName("p", "c");
  private static final CatalogSettings OWN =
      read("{`catalogType`:3,`description`:`d`,`defaultLocation`:`gs://one/a`,`restrictedLocationsConfig`:{`restrictedLocations`:[`gs://two`]}}")
          .toNew(NAME, "US");
  private static final String REST = "`restCatalogInfo`:{`uri`:`https://a.example`,`scope`:`s`}";
  private static final CatalogSettings FEDERATED =
      read("{`catalogType`:4,`federatedCatalogOptions`:{" + REST + ",`secret`:{`token`:`t`}}}")
          .toNew(NAME, "");

  private static IcebergCatalog read(String json) {
    return RecordReader.REQUEST.read(
        Scratch.unchecked(() -> Json.MAPPER.readTree(json.replace('`', '"'))),
        IcebergCatalog.class);
  }

  private static CatalogSettings update(CatalogSettings old, String mask, String body) {
    return read(body).applyTo(NAME, old, new FieldMask(mask));
  }

  @Test
  void changesNothingThatIsNotAskedFor() {
    assertThat(update(OWN, "", "{}")).isEqualTo(OWN);
    assertThat(update(OWN, "credential_mode", "{`description`:`other`}")).isEqualTo(OWN);
    assertThat(update(FEDERATED, "", "{`federatedCatalogOptions`:{`restCatalogInfo`:{}}}"))
        .isEqualTo(FEDERATED);
  }

  @Test
  void clearsAMaskedFieldThatTheBodyLacks() {
    CatalogSettings cleared = update(OWN, "description, restrictedLocationsConfig", "{}");
    assertThat(cleared.description()).isEmpty();
    assertThat(cleared.locations()).containsExactly(OWN.defaultLocation());
    assertThat(update(OWN, "", "{`restrictedLocationsConfig`:{}}").restrictedLocations()).isEmpty();
  }

  @Test
  void dropsTheSecretOnlyWhenTheMaskNamesIt() {
    assertThat(update(FEDERATED, "*", "{`federatedCatalogOptions`:{" + REST + "}}"))
        .isEqualTo(FEDERATED);
    assertThat(update(FEDERATED, "federated_catalog_options.secret", "{}").federation().secret())
        .isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "*", "federatedCatalogOptions"})
  void keepsTheKindOfRemote(String mask) {
    String unity =
        "{`federatedCatalogOptions`:{`unityCatalogInfo`:{`instanceName`:`h`,`catalogName`:`c`}}}";
    assertThatThrownBy(() -> update(FEDERATED, mask, unity)).hasMessageContaining("keeps its kind");
  }
}
