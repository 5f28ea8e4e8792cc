package dev.tarn.api.google;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.CatalogSettings;
import dev.tarn.catalog.CatalogSettings.CredentialMode;
import dev.tarn.catalog.remote.FederationSettings;
import dev.tarn.federation.RefreshStatus;
import dev.tarn.http.Json;
import dev.tarn.http.ProtoJson;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** A catalog in the shape of Google's {@code IcebergCatalog}. */
public final class CatalogJson {
  private static final String TYPE = "catalog-type";
  private static final String MODE = "credential-mode";
  private static final String LOCATION = "default-location";
  private static final String RESTRICTED_CONFIG = "restricted-locations-config";
  private static final String RESTRICTED = "restricted-locations";
  private static final String ACCOUNT = "biglake-service-account";
  private static final String DESCRIPTION = "description";
  private static final String MAX_BYTES = "max-metadata-bytes";

  private static final List<String> INPUTS =
      List.of(
          TYPE,
          MODE,
          LOCATION,
          RESTRICTED_CONFIG,
          ACCOUNT,
          DESCRIPTION,
          MAX_BYTES,
          FederationJson.FIELD);

  /** Ignored in a request, so that a reply can be edited and sent back. */
  private static final List<String> OUTPUTS =
      List.of(
          "name",
          "create-time",
          "update-time",
          "storage-regions",
          "replicas",
          "biglake-service-account-id");

  private static final Map<Integer, CatalogSettings.Type> TYPES =
      Map.of(
          1,
          CatalogSettings.Type.GCS_BUCKET,
          3,
          CatalogSettings.Type.BIGLAKE,
          4,
          CatalogSettings.Type.FEDERATED);
  private static final Map<Integer, CredentialMode> MODES =
      Map.of(1, CredentialMode.END_USER, 2, CredentialMode.VENDED_CREDENTIALS);

  private final ProtoJson json;

  public CatalogJson(JsonNode body) {
    this.json = new ProtoJson(body, Stream.concat(INPUTS.stream(), OUTPUTS.stream()).toList());
  }

  static ObjectNode write(
      Catalog catalog, Optional<String> serviceAccount, Optional<RefreshStatus> status) {
    CatalogSettings settings = catalog.settings();
    ObjectNode json =
        Json.object()
            .put("name", catalog.name().toString())
            .put(TYPE, "CATALOG_TYPE_" + settings.type())
            .put(MODE, "CREDENTIAL_MODE_" + settings.credentialMode());
    FederationSettings federation = settings.federation();
    if (federation != null) {
      json.set(FederationJson.FIELD, FederationJson.write(federation, status));
    } else {
      json.put(LOCATION, settings.defaultLocation().toString())
          .putObject(RESTRICTED_CONFIG)
          .putPOJO(
              RESTRICTED, settings.restrictedLocations().stream().map(Location::toString).toList());
    }
    serviceAccount.ifPresent(account -> json.put(ACCOUNT, account));
    return json.put(DESCRIPTION, settings.description())
        .put(MAX_BYTES, settings.maxMetadataBytes())
        .putPOJO(
            "storage-regions",
            settings.primaryLocation().isEmpty() ? List.of() : List.of(settings.primaryLocation()))
        .put("create-time", catalog.created().toString())
        .put("update-time", catalog.updated().toString());
  }

  public CatalogSettings toNew(CatalogName name, String primaryLocation) {
    CatalogSettings.Type type =
        type()
            .orElseThrow(
                () ->
                    new BadRequestException(
                        "Cannot create a catalog without a catalog-type. Give CATALOG_TYPE_GCS_BUCKET, CATALOG_TYPE_BIGLAKE or CATALOG_TYPE_FEDERATED."));
    return new CatalogSettings(
        type,
        mode(),
        concat(location(name, type), restricted()),
        json.has(FederationJson.FIELD) ? federation().toNew() : null,
        account(),
        json.text(DESCRIPTION),
        primaryLocation,
        maxBytes());
  }

  /** Changes the masked fields; without a mask, those that the body has. */
  public CatalogSettings applyTo(CatalogName name, CatalogSettings old, String updateMask) {
    Set<String> mask = json.mask(updateMask, INPUTS);
    FederationSettings federation = old.federation();
    if (mask.contains(FederationJson.FIELD)) {
      federation =
          federation != null
              ? federation().applyTo(federation, updateMask)
              : json.has(FederationJson.FIELD) ? federation().toNew() : null;
    }
    return new CatalogSettings(
        mask.contains(TYPE) ? type().orElse(old.type()) : old.type(),
        mask.contains(MODE) ? mode() : old.credentialMode(),
        concat(
            mask.contains(LOCATION)
                ? location(name, old.type())
                : old.locations().stream().findFirst(),
            mask.contains(RESTRICTED_CONFIG) ? restricted() : old.restrictedLocations()),
        federation,
        mask.contains(ACCOUNT) ? account() : old.serviceAccount(),
        mask.contains(DESCRIPTION) ? json.text(DESCRIPTION) : old.description(),
        old.primaryLocation(),
        mask.contains(MAX_BYTES) ? maxBytes() : old.maxMetadataBytes());
  }

  private Optional<CatalogSettings.Type> type() {
    return json.choice(TYPE, "CATALOG_TYPE_", TYPES);
  }

  private CredentialMode mode() {
    return json.choice(MODE, "CREDENTIAL_MODE_", MODES).orElse(CredentialMode.END_USER);
  }

  private FederationJson federation() {
    return new FederationJson(json.get(FederationJson.FIELD));
  }

  private static List<Location> concat(Optional<Location> home, List<Location> others) {
    return Stream.concat(home.stream(), others.stream()).toList();
  }

  private Optional<Location> location(CatalogName name, CatalogSettings.Type type) {
    String typed = json.text(LOCATION);
    if (typed.isBlank() && type == CatalogSettings.Type.FEDERATED) {
      return Optional.empty();
    }
    if (typed.isBlank() && type == CatalogSettings.Type.BIGLAKE) {
      throw new BadRequestException(
          "Cannot have a CATALOG_TYPE_BIGLAKE catalog without a default-location. Give one.");
    }
    return Optional.of(
        Location.parse(typed.isBlank() ? "gs://" + name.id() : Location.tidy(typed)));
  }

  private List<Location> restricted() {
    return new ProtoJson(json.get(RESTRICTED_CONFIG), List.of(RESTRICTED))
        .texts(RESTRICTED).stream().map(Location::tidy).map(Location::parse).distinct().toList();
  }

  private @Nullable String account() {
    return Strings.emptyToNull(json.text(ACCOUNT).strip());
  }

  private int maxBytes() {
    return json.number(MAX_BYTES) == 0
        ? CatalogSettings.DEFAULT_MAX_METADATA_BYTES
        : json.number(MAX_BYTES);
  }
}
