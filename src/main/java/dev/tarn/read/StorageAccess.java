package dev.tarn.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.EntryName;
import dev.tarn.federation.client.StorageSettings;
import dev.tarn.storage.VendedCredential;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a client is told of how to reach a table's files. Equal values give equal properties, so a
 * reply can be cached under one without working them out.
 */
public sealed interface StorageAccess {
  StorageAccess NONE = new None();

  /** The table's properties. They repeat its credential, which some clients read only here. */
  Map<String, String> config();

  /** The properties of each credential, by the prefix that it opens. */
  Map<String, Map<String, String>> credentials();

  /** The client uses credentials of its own. */
  record None() implements StorageAccess {
    @Override
    public Map<String, String> config() {
      return Map.of();
    }

    @Override
    public Map<String, Map<String, String>> credentials() {
      return Map.of();
    }
  }

  /**
   * A credential that Tarn has vended.
   *
   * @param asOf null unless it is for a past warehouse, whose endpoint renews it as read-only
   */
  record Vended(UUID id, EntryName name, @Nullable Instant asOf, VendedCredential credential)
      implements StorageAccess {
    @Override
    public Map<String, String> config() {
      Map<String, String> config = new TreeMap<>(credential.config());
      // The id keeps the endpoint working after a rename.
      config.put(credential.refreshEndpointKey(), refreshEndpoint(name, asOf) + "?table-id=" + id);
      return config;
    }

    @Override
    public Map<String, Map<String, String>> credentials() {
      return Map.of(credential.prefix(), config());
    }
  }

  /** What a federated catalog's remote gave. */
  record Relayed(EntryName name, StorageSettings settings) implements StorageAccess {
    @Override
    public Map<String, String> config() {
      return settings.configRefreshedAt(refreshEndpoint(name, null));
    }

    @Override
    public Map<String, Map<String, String>> credentials() {
      return settings.credentials();
    }
  }

  /** The path is relative to the client's own uri. */
  private static String refreshEndpoint(EntryName table, @Nullable Instant asOf) {
    return "v1/%s/namespaces/%s/tables/%s/credentials"
        .formatted(
            table.namespace().catalog().prefix(asOf),
            encode(table.namespace().joined()),
            encode(table.name()));
  }

  private static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20").replace(".", "%2E");
  }
}
