package dev.tarn.api.google;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.PropertyNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.tarn.catalog.remote.FederationSettings;
import dev.tarn.catalog.remote.Secret;
import dev.tarn.federation.RefreshStatus;
import dev.tarn.http.Confidential;
import dev.tarn.http.OutputOnly;
import dev.tarn.http.RecordReader;
import dev.tarn.storage.Text;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/** A catalog's {@code federated-catalog-options}. A reply never has the secret. */
@JsonNaming(KebabCaseStrategy.class)
public record FederatedOptions(
    RemoteInfo.@Nullable Glue glueCatalogInfo,
    RemoteInfo.@Nullable Unity unityCatalogInfo,
    RemoteInfo.@Nullable Snowflake snowflakeCatalogInfo,
    RemoteInfo.@Nullable Rest restCatalogInfo,
    @Nullable Credential secret,
    @Nullable String secretName,
    @Nullable Boolean readOnlyIdentity,
    Refresh refreshOptions,
    @OutputOnly @Nullable LastRefresh refreshStatus) {
  /** Google's limit. */
  private static final int MAX_FILTERS = 32;

  private static final long MAX_SECONDS = 999_999_999;

  /** A token, or OAuth client credentials. */
  @JsonNaming(SnakeCaseStrategy.class)
  public record Credential(String token, String clientId, String clientSecret)
      implements Confidential {
    public Secret.Plain toSecret() {
      return new Secret.Plain(token.strip(), clientId.strip(), clientSecret.strip());
    }

    @Override
    public String toString() {
      return "a secret";
    }
  }

  /** What is cached, and for how long. */
  @JsonNaming(KebabCaseStrategy.class)
  public record Refresh(Schedule refreshSchedule, Scope refreshScope) {}

  /** The interval is in seconds, such as "300s". */
  @JsonNaming(KebabCaseStrategy.class)
  public record Schedule(@Nullable String refreshInterval) {}

  /** The namespaces to show. */
  @JsonNaming(KebabCaseStrategy.class)
  public record Scope(@Nullable List<String> namespaceFilters) {}

  /** How the last call to the remote went. */
  @JsonNaming(KebabCaseStrategy.class)
  public record LastRefresh(Instant startTime, Instant endTime, Status status) {
    static LastRefresh of(RefreshStatus last) {
      return new LastRefresh(last.started(), last.ended(), new Status(last.code(), last.message()));
    }
  }

  /** A google.rpc.Status. */
  public record Status(int code, String message) {}

  public FederatedOptions {
    if (secretName != null) {
      throw new BadRequestException(
          "Cannot use secret-name: Tarn does not read Secret Manager. Give secret, with token or with client_id and client_secret.");
    }
  }

  public FederatedOptions(
      @Nullable RemoteInfo remote,
      @Nullable Credential secret,
      @Nullable Boolean readOnlyIdentity,
      @Nullable String interval,
      @Nullable List<String> filters,
      @Nullable LastRefresh status) {
    this(
        remote instanceof RemoteInfo.Glue glue ? glue : null,
        remote instanceof RemoteInfo.Unity unity ? unity : null,
        remote instanceof RemoteInfo.Snowflake snowflake ? snowflake : null,
        remote instanceof RemoteInfo.Rest rest ? rest : null,
        secret,
        null,
        readOnlyIdentity,
        new Refresh(new Schedule(interval), new Scope(filters)),
        status);
  }

  static FederatedOptions of(FederationSettings settings, @Nullable RefreshStatus status) {
    return new FederatedOptions(
        RemoteInfo.of(settings.remote()),
        null,
        settings.readOnlyIdentity(),
        settings.refreshSeconds() + "s",
        settings.namespaceFilters(),
        status == null ? null : LastRefresh.of(status));
  }

  /** The stored secret is kept unless these options have another. */
  FederationSettings toSettings(@Nullable Secret stored) {
    List<RemoteInfo> remotes =
        Stream.<RemoteInfo>of(
                glueCatalogInfo, unityCatalogInfo, snowflakeCatalogInfo, restCatalogInfo)
            .filter(Objects::nonNull)
            .toList();
    if (remotes.size() != 1) {
      throw new BadRequestException(
          "Cannot use these federated-catalog-options: they take exactly one of [glue-catalog-info, rest-catalog-info, snowflake-catalog-info, unity-catalog-info], and a catalog keeps its kind.");
    }
    Secret chosen = secret == null ? stored : secret.toSecret();
    return new FederationSettings(
        remotes.get(0).toEndpoint(),
        Secret.Plain.NONE.equals(chosen) ? null : chosen,
        seconds(),
        filters(),
        Boolean.TRUE.equals(readOnlyIdentity));
  }

  private long seconds() {
    String text = nullToEmpty(refreshOptions.refreshSchedule().refreshInterval()).strip();
    long seconds = text.isEmpty() ? 0 : RecordReader.seconds("refresh-interval", text).toSeconds();
    if (seconds > MAX_SECONDS) {
      throw new BadRequestException(
          "Cannot use refresh-interval: it takes up to %ds.", MAX_SECONDS);
    }
    return seconds;
  }

  private List<String> filters() {
    List<String> given =
        requireNonNullElse(refreshOptions.refreshScope().namespaceFilters(), List.of());
    List<String> filters = given.stream().map(String::strip).distinct().toList();
    // An empty filter must not pass for no filter, which shows everything.
    if (filters.size() > MAX_FILTERS
        || filters.stream()
            .anyMatch(
                filter ->
                    filter.isEmpty() || filter.length() > 4096 || !Text.isPrintable(filter))) {
      throw new BadRequestException(
          "Cannot use these namespace-filters: give up to %d namespaces' names, with dots between levels.",
          MAX_FILTERS);
    }
    return filters;
  }
}
