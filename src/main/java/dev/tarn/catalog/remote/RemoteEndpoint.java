package dev.tarn.catalog.remote;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.base.Ascii;
import dev.tarn.http.Urls;
import dev.tarn.storage.Text;
import java.net.URI;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * Where a remote catalog is, in its vendor's terms. The components' names, in kebab case, are the
 * fields of the API and of the database. An unset one is empty.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
@JsonSubTypes({
  @JsonSubTypes.Type(value = RemoteEndpoint.Glue.class, name = "glue-catalog-info"),
  @JsonSubTypes.Type(value = RemoteEndpoint.Unity.class, name = "unity-catalog-info"),
  @JsonSubTypes.Type(value = RemoteEndpoint.Snowflake.class, name = "snowflake-catalog-info"),
  @JsonSubTypes.Type(value = RemoteEndpoint.Rest.class, name = "rest-catalog-info")
})
public sealed interface RemoteEndpoint {
  /** The base of its Iceberg REST API. */
  URI base();

  String warehouse();

  SignIn signIn();

  /** Whether a namespace can hold others. Those that cannot answer 400, not 404, if asked. */
  default boolean nests() {
    return true;
  }

  /** How Tarn proves who it is. */
  sealed interface SignIn {
    /** With the catalog's secret, if it has one: a token, or client credentials for this URL. */
    record OAuth(URI tokenUri, String scope) implements SignIn {}

    /** With the server's AWS identity, in this role. */
    record SigV4(String region, String role) implements SignIn {}

    /** With the server's Google identity, billing this project. */
    record Google(String project) implements SignIn {}
  }

  /** AWS Glue. The endpoint is for a VPC endpoint. */
  record Glue(String warehouse, String awsRegion, String awsRoleArn, String endpoint)
      implements RemoteEndpoint {
    public Glue {
      awsRegion = Ascii.toLowerCase(awsRegion);
      require(
          "warehouse",
          warehouse,
          "\\d{12}(:.+)?",
          "an account id, or ACCOUNT:s3tablescatalog/BUCKET");
      require("aws-region", awsRegion, "[a-z]+(-[a-z]+)+-\\d+", "a region such as us-east-1");
      require(
          "aws-role-arn",
          awsRoleArn,
          "arn:[\\w-]+:iam::\\d{12}:role/[!-~]+",
          "arn:aws:iam::ACCOUNT:role/NAME");
    }

    @Override
    public URI base() {
      String domain = awsRegion.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
      return onHost(
          "endpoint",
          endpoint.isEmpty() ? "glue." + awsRegion + "." + domain : endpoint,
          "/iceberg");
    }

    @Override
    public SignIn signIn() {
      return new SignIn.SigV4(awsRegion, awsRoleArn);
    }

    @Override
    public boolean nests() {
      return false;
    }
  }

  /** Databricks Unity Catalog. */
  record Unity(String instanceName, String catalogName) implements RemoteEndpoint {
    public Unity {
      require("instance-name", instanceName, ".+", "the workspace's host name");
      require("catalog-name", catalogName, ".+", "the catalog's name in Unity");
    }

    @Override
    public URI base() {
      return onHost("instance-name", instanceName, "/api/2.1/unity-catalog/iceberg-rest");
    }

    @Override
    public String warehouse() {
      return catalogName;
    }

    @Override
    public SignIn signIn() {
      return new SignIn.OAuth(base().resolve("/oidc/v1/token"), "all-apis");
    }

    @Override
    public boolean nests() {
      return false;
    }
  }

  /** Snowflake: Horizon with a role, Open Catalog without. The endpoint is for PrivateLink. */
  record Snowflake(
      String accountIdentifier, String warehouse, String snowflakeRole, String endpoint)
      implements RemoteEndpoint {
    public Snowflake {
      require(
          "account-identifier", accountIdentifier, "[\\w-]+(\\.[\\w-]+)*", "ORGANIZATION-ACCOUNT");
      require("warehouse", warehouse, ".+", "the name of the database or catalog");
    }

    @Override
    public URI base() {
      // Snowflake also answers to an account's underscores written as hyphens, which a host name
      // needs.
      String account =
          Ascii.toLowerCase(accountIdentifier)
              .replaceFirst("\\.snowflakecomputing\\.com$", "")
              .replace('_', '-');
      return onHost(
          "endpoint",
          endpoint.isEmpty() ? account + ".snowflakecomputing.com" : endpoint,
          "/polaris/api/catalog");
    }

    @Override
    public SignIn signIn() {
      return new SignIn.OAuth(
          URI.create(base() + "/v1/oauth/tokens"),
          snowflakeRole.isEmpty() ? "PRINCIPAL_ROLE:ALL" : "session:role:" + snowflakeRole);
    }

    @Override
    public boolean nests() {
      return snowflakeRole.isEmpty();
    }
  }

  /** Any Iceberg REST catalog. */
  record Rest(
      String uri, String warehouse, String oauth2ServerUri, String scope, String googleUserProject)
      implements RemoteEndpoint {
    public Rest {
      require("google-user-project", googleUserProject, "[\\w.:-]*", "a project's id");
    }

    @Override
    public URI base() {
      return url("uri", uri.replaceFirst("(/+v1)?/*$", ""));
    }

    @Override
    public SignIn signIn() {
      return googleUserProject.isEmpty()
          ? new SignIn.OAuth(
              oauth2ServerUri.isEmpty()
                  ? URI.create(base() + "/v1/oauth/tokens")
                  : url("oauth2-server-uri", oauth2ServerUri),
              scope.isEmpty() ? "catalog" : scope)
          : new SignIn.Google(googleUserProject);
    }
  }

  private static void require(String field, String value, String pattern, String form) {
    if (!value.matches(pattern)) {
      throw new BadRequestException(
          "Cannot use %s as the remote's %s: it takes %s.", Text.quote(value), field, form);
    }
  }

  /** People paste a host with its scheme, or the address of a page on it. */
  private static URI onHost(String field, String host, String path) {
    return url(field, (host.contains("://") ? "" : "https://") + host.replaceFirst("[?#].*", ""))
        .resolve(path);
  }

  private static URI url(String field, String text) {
    // Unlike a base, a token endpoint may need the slash at its end.
    return Urls.server(text, "")
        .map(url -> text.endsWith("/") ? URI.create(url + "/") : url)
        .orElseThrow(
            () ->
                new BadRequestException(
                    "Cannot use the remote's %s: write it as https://HOST/PATH, with no password or query.",
                    field));
  }
}
