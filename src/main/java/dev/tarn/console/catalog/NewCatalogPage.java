package dev.tarn.console.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.tarn.api.google.CatalogJson;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.admin.Catalogs;
import dev.tarn.console.FlashMessage;
import dev.tarn.console.Paths;
import dev.tarn.console.Place;
import dev.tarn.console.Screen;
import dev.tarn.federation.FederatedCatalogs;
import dev.tarn.http.Json;
import dev.tarn.http.Request;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** The form that creates a catalog. It fills in the API's own request, so the two take the same. */
public record NewCatalogPage(Catalogs catalogs, FederatedCatalogs federated) {
  /** A field of a remote's options, under its name in the API. */
  public record Field(String name, String label, String example, boolean optional) {}

  /** A kind of remote catalog, and what the form asks about it. */
  public record Vendor(String kind, String title, boolean takesSecret, List<Field> fields) {}

  public static final ImmutableList<Vendor> VENDORS =
      ImmutableList.of(
          new Vendor(
              "rest",
              "Iceberg REST",
              true,
              List.of(
                  new Field("uri", "URI", "https://catalog.example.com/api/catalog", false),
                  new Field("warehouse", "Warehouse", "", true),
                  new Field("oauth2-server-uri", "Token endpoint", "", true),
                  new Field("scope", "OAuth scope", "catalog", true),
                  new Field("google-user-project", "BigLake billing project", "", true))),
          new Vendor(
              "glue",
              "AWS Glue",
              false,
              List.of(
                  new Field("warehouse", "Account id", "123456789012", false),
                  new Field("aws-region", "Region", "us-east-1", false),
                  new Field(
                      "aws-role-arn",
                      "Role for Tarn to assume",
                      "arn:aws:iam::123456789012:role/tarn",
                      false))),
          new Vendor(
              "unity",
              "Unity",
              true,
              List.of(
                  new Field("instance-name", "Workspace", "acme.cloud.databricks.com", false),
                  new Field("catalog-name", "Catalog in Unity", "main", false))),
          new Vendor(
              "snowflake",
              "Snowflake",
              true,
              List.of(
                  new Field("account-identifier", "Account", "ORGANIZATION-ACCOUNT", false),
                  new Field("warehouse", "Database or catalog", "", false),
                  new Field("snowflake-role", "Role, for Horizon", "", true))));

  /**
   * Which form is shown.
   *
   * @param vendor null unless the catalog is to be federated
   */
  public record Form(String kind, @Nullable Vendor vendor) {}

  public Screen screen() {
    return Screen.of(
            Paths.NEW_CATALOG,
            request -> Place.titled("New catalog"),
            "catalog/new",
            (request, place) -> form(request))
        .posting(this::create);
  }

  static ObjectNode withMode(UnaryOperator<String> typed) {
    if (typed.apply("mode").isEmpty()) {
      throw new BadRequestException("Choose a credential mode.");
    }
    return Json.object().put("credential-mode", "CREDENTIAL_MODE_" + typed.apply("mode"));
  }

  private static Form form(Request request) {
    String kind =
        request.choice(
            "kind",
            Stream.concat(Stream.of("bucket", "location"), VENDORS.stream().map(Vendor::kind))
                .toArray(String[]::new));
    return new Form(
        kind,
        VENDORS.stream().filter(vendor -> vendor.kind().equals(kind)).findFirst().orElse(null));
  }

  private Screen.Outcome create(Request request, Place place) {
    UnaryOperator<String> typed = request.form();
    Form form = form(request);
    Vendor vendor = form.vendor();
    ObjectNode json =
        vendor != null
            ? federatedWith(vendor, typed)
            : withMode(typed)
                .put(
                    "catalog-type",
                    form.kind().equals("bucket")
                        ? "CATALOG_TYPE_GCS_BUCKET"
                        : "CATALOG_TYPE_BIGLAKE")
                .put("default-location", typed.apply("location"));
    CatalogName name =
        new CatalogName(
            typed.apply("project"), typed.apply("id").replaceFirst("(?i)^gs://([^/]+)/?$", "$1"));
    federated.probe(
        catalogs.create(
            request.caller(),
            name,
            new CatalogJson(json.put("description", typed.apply("description"))).toNew(name, "")));
    // A remote's settings show whether it has answered.
    return FlashMessage.CATALOG.at(Paths.of(name) + (vendor == null ? "" : "/settings"));
  }

  private static ObjectNode federatedWith(Vendor vendor, UnaryOperator<String> typed) {
    ObjectNode json = Json.object().put("catalog-type", "CATALOG_TYPE_FEDERATED");
    ObjectNode options = json.putObject("federated-catalog-options");
    ObjectNode remote = options.putObject(vendor.kind() + "-catalog-info");
    vendor.fields().forEach(field -> remote.put(field.name(), typed.apply(field.name())));
    Stream.of("token", "client_id", "client_secret")
        .forEach(field -> options.withObjectProperty("secret").put(field, typed.apply(field)));
    ObjectNode refresh = options.putObject("refresh-options");
    refresh
        .putObject("refresh-schedule")
        .put("refresh-interval", typed.apply("seconds").replaceFirst("\\d$", "$0s"));
    Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .split(typed.apply("namespaces"))
        .forEach(refresh.putObject("refresh-scope").putArray("namespace-filters")::add);
    return json;
  }
}
