package dev.tarn.storage.gcs;

import static java.util.Objects.requireNonNull;

import com.google.auth.ServiceAccountSigner;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ImpersonatedCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.common.base.Suppliers;
import dev.tarn.concurrent.Deadline;
import dev.tarn.storage.StorageIdentity.Server;
import dev.tarn.storage.TokenCache;
import dev.tarn.storage.VendedCredential;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** Access tokens of the server's own Google identity, and of the accounts that it impersonates. */
final class GoogleIdentities {
  /** For a whole call to one of Google's token services. */
  static final Duration TIME_LIMIT = Duration.ofSeconds(20);

  private static final List<String> SCOPES =
      List.of("https://www.googleapis.com/auth/cloud-platform");

  /** A vended token expires with the token that it came from, so these are renewed early. */
  private final TokenCache<Server, AccessToken> tokens =
      new TokenCache<>(VendedCredential.MINIMUM_LIFE.plusMinutes(5), GoogleIdentities::expiry);

  private final GoogleSettings settings;
  private final Supplier<GoogleCredentials> own = Suppliers.memoize(this::load);

  GoogleIdentities(GoogleSettings settings) {
    this.settings = settings;
  }

  AccessToken token(Server identity) {
    return tokens.get(identity, () -> fetch(identity));
  }

  static Instant expiry(AccessToken token) {
    return requireNonNull(token.getExpirationTime(), "Google's token has no expiry").toInstant();
  }

  /** Drops a token that Google no longer takes. */
  void forget(Server identity) {
    tokens.forget(identity);
  }

  /** The identity's address; empty where the server runs as a person or a federated workload. */
  Optional<String> email(Server identity) {
    return Optional.ofNullable(identity.impersonated())
        .or(
            () ->
                own.get() instanceof ServiceAccountSigner account
                    ? Optional.of(account.getAccount())
                    : Optional.empty());
  }

  private AccessToken fetch(Server identity) {
    String target = identity.impersonated();
    try {
      return Deadline.call(
          TIME_LIMIT,
          () -> (target == null ? own.get() : impersonate(target)).refreshAccessToken());
    } catch (IOException e) {
      if (target == null) {
        throw new ServiceUnavailableException(
            e, "Cannot sign in to Google as the server. Check its credentials and its log.");
      }
      throw new ServiceUnavailableException(
          e,
          "Cannot act as %s. The server's identity needs roles/iam.serviceAccountTokenCreator on it.",
          target);
    }
  }

  private GoogleCredentials impersonate(String target) {
    return ImpersonatedCredentials.newBuilder()
        .setSourceCredentials(own.get())
        .setTargetPrincipal(target)
        .setScopes(SCOPES)
        .setIamEndpointOverride(
            "%s/v1/projects/-/serviceAccounts/%s:generateAccessToken"
                .formatted(settings.iamCredentialsEndpoint(), target))
        .build();
  }

  private GoogleCredentials load() {
    Path file = settings.credentialsFile();
    try {
      GoogleCredentials credentials =
          file == null
              ? GoogleCredentials.getApplicationDefault()
              : ServiceAccountCredentials.fromStream(
                  new ByteArrayInputStream(Files.readAllBytes(file)));
      return credentials.createScoped(SCOPES);
    } catch (IOException | IllegalArgumentException e) {
      // The cause is left out because a parser's message can quote the key.
      throw new ServiceUnavailableException(
          "The server has no usable Google credentials. Set up Application Default Credentials, or"
              + " start it with --google-key-file naming a service account's key.");
    }
  }
}
