package dev.tarn.api.google;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;

import com.fasterxml.jackson.databind.PropertyNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.tarn.catalog.remote.RemoteEndpoint;
import dev.tarn.storage.Text;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** A {@link RemoteEndpoint} on the wire, where a field may be left out and is not checked yet. */
@JsonNaming(KebabCaseStrategy.class)
public sealed interface RemoteInfo {
  RemoteEndpoint toEndpoint();

  /** AWS Glue. */
  record Glue(
      @Nullable String warehouse,
      @Nullable String awsRegion,
      @Nullable String awsRoleArn,
      @Nullable String endpoint)
      implements RemoteInfo {
    @Override
    public RemoteEndpoint toEndpoint() {
      return new RemoteEndpoint.Glue(
          text("warehouse", warehouse),
          text("aws-region", awsRegion),
          text("aws-role-arn", awsRoleArn),
          text("endpoint", endpoint));
    }
  }

  /** Databricks Unity Catalog. */
  record Unity(@Nullable String instanceName, @Nullable String catalogName) implements RemoteInfo {
    @Override
    public RemoteEndpoint toEndpoint() {
      return new RemoteEndpoint.Unity(
          text("instance-name", instanceName), text("catalog-name", catalogName));
    }
  }

  /** Snowflake. */
  record Snowflake(
      @Nullable String accountIdentifier,
      @Nullable String warehouse,
      @Nullable String snowflakeRole,
      @Nullable String endpoint)
      implements RemoteInfo {
    @Override
    public RemoteEndpoint toEndpoint() {
      return new RemoteEndpoint.Snowflake(
          text("account-identifier", accountIdentifier),
          text("warehouse", warehouse),
          text("snowflake-role", snowflakeRole),
          text("endpoint", endpoint));
    }
  }

  /** Any Iceberg REST catalog. */
  record Rest(
      @Nullable String uri,
      @Nullable String warehouse,
      @Nullable String oauth2ServerUri,
      @Nullable String scope,
      @Nullable String googleUserProject)
      implements RemoteInfo {
    @Override
    public RemoteEndpoint toEndpoint() {
      return new RemoteEndpoint.Rest(
          text("uri", uri),
          text("warehouse", warehouse),
          text("oauth2-server-uri", oauth2ServerUri),
          text("scope", scope),
          text("google-user-project", googleUserProject));
    }
  }

  static RemoteInfo of(RemoteEndpoint remote) {
    if (remote instanceof RemoteEndpoint.Glue glue) {
      return new Glue(
          glue.warehouse(), glue.awsRegion(), glue.awsRoleArn(), emptyToNull(glue.endpoint()));
    } else if (remote instanceof RemoteEndpoint.Unity unity) {
      return new Unity(unity.instanceName(), unity.catalogName());
    } else if (remote instanceof RemoteEndpoint.Snowflake snowflake) {
      return new Snowflake(
          snowflake.accountIdentifier(),
          snowflake.warehouse(),
          emptyToNull(snowflake.snowflakeRole()),
          emptyToNull(snowflake.endpoint()));
    }
    RemoteEndpoint.Rest rest = (RemoteEndpoint.Rest) remote;
    return new Rest(
        rest.uri(),
        emptyToNull(rest.warehouse()),
        emptyToNull(rest.oauth2ServerUri()),
        emptyToNull(rest.scope()),
        emptyToNull(rest.googleUserProject()));
  }

  private static String text(String field, @Nullable String given) {
    String value = nullToEmpty(given).strip();
    if (!Text.isPrintable(value) || value.length() > 2048) {
      throw new BadRequestException(
          "Cannot use the remote's %s: it takes up to 2,048 characters, and no control character.",
          field);
    }
    return value;
  }
}
