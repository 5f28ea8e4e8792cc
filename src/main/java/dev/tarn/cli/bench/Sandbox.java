package dev.tarn.cli.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tarn.cli.client.Client;
import dev.tarn.cli.client.Failure;
import dev.tarn.storage.gcs.GoogleSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.gcp.GCPProperties;
import org.jspecify.annotations.Nullable;

/** A new namespace in a catalog. Closing it drops it, with its tables and their files. */
public final class Sandbox implements AutoCloseable {
  private static final int MAX_PAGES = 100_000;

  private final String namespace = "tarn_bench_" + UUID.randomUUID().toString().substring(24);
  private final Queue<TableFolder> folders = new ConcurrentLinkedQueue<>();
  private final Endpoint endpoint;
  private final BooleanSupplier stopped;
  private final String prefix;
  private final String cloudStorage;

  /** The namespace's own folder, if this machine sees it. */
  private volatile @Nullable Path localFolder;

  /** Takes an empty warehouse for the catalog's default. Once stopped, all work but close fails. */
  public Sandbox(Endpoint endpoint, String warehouse, BooleanSupplier stopped) {
    this.endpoint = endpoint;
    this.stopped = stopped;
    try (KeepAliveClient client = new KeepAliveClient(endpoint)) {
      String query = warehouse.isEmpty() ? "" : "?warehouse=" + Client.encode(warehouse);
      JsonNode config =
          client.call(endpoint.get("/v1/config" + query)).orFail("read the configuration").json();
      prefix = setting(config, "prefix").map("/v1/"::concat).orElse("/v1");
      cloudStorage = setting(config, GCPProperties.GCS_SERVICE_HOST).orElse(GoogleSettings.STORAGE);
      String body = "{\"namespace\":[\"" + namespace + "\"],\"properties\":{}}";
      client
          .call(endpoint.request("POST", prefix + "/namespaces", body))
          .orFail("create the namespace " + namespace);
    }
  }

  Endpoint endpoint() {
    return endpoint;
  }

  public String prefix() {
    return prefix;
  }

  /** The path of the namespace's tables, under the prefix. */
  public String tables() {
    return "/namespaces/" + namespace + "/tables";
  }

  void checkNotStopped() {
    if (stopped.getAsBoolean()) {
      throw new Failure("Interrupted.");
    }
  }

  SampleTable create(KeepAliveClient client, String name, int metadataLogSize) {
    checkNotStopped();
    String body = SampleData.createRequest(name, metadataLogSize);
    JsonNode created =
        client
            .call(endpoint.vending().request("POST", prefix + tables(), body))
            .orFail("create a table")
            .json();
    Optional<TableFolder> folder = TableFolder.of(created, cloudStorage);
    folder.ifPresent(folders::add);
    folder.flatMap(found -> found.localAncestor(namespace)).ifPresent(ours -> localFolder = ours);
    return new SampleTable(
        this, tables() + "/" + name, created.at("/metadata/table-uuid").asText(), folder);
  }

  @Override
  public void close() {
    try (KeepAliveClient client = new KeepAliveClient(endpoint)) {
      new Workers(endpoint, 8).forEach(list(client), this::drop);
      client
          .call(endpoint.request("DELETE", prefix + "/namespaces/" + namespace, ""))
          .orFail("drop the namespace");
      // A purge misses the files of expired snapshots and of refused commits.
      folders.forEach(TableFolder::deleteWritten);
      if (localFolder != null) {
        MoreFiles.deleteRecursively(localFolder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (Failure | IOException e) {
      throw new Failure(
          "Cannot clean up: drop the namespace %s and its files yourself. %s"
              .formatted(namespace, e.getMessage()),
          e);
    }
  }

  private List<String> list(KeepAliveClient client) {
    List<String> names = new ArrayList<>();
    String token = "";
    for (int pages = 0; pages == 0 || (!token.isEmpty() && pages < MAX_PAGES); pages++) {
      String path = prefix + tables() + "?pageSize=1000&pageToken=" + Client.encode(token);
      JsonNode page = client.call(endpoint.get(path)).orFail("list the tables").json();
      page.path("identifiers").forEach(table -> names.add(table.path("name").asText()));
      token = page.path("next-page-token").asText("");
    }
    return names;
  }

  private void drop(String table, KeepAliveClient client) {
    String path = prefix + tables() + "/" + Client.encode(table);
    // Some catalogs allow only the plain drop.
    if (localFolder != null
        || !client.call(endpoint.request("DELETE", path + "?purgeRequested=true", "")).isOk()) {
      client.call(endpoint.request("DELETE", path, "")).orFail("drop " + table);
    }
  }

  private static Optional<String> setting(JsonNode config, String key) {
    String fallback = config.path("defaults").path(key).asText("");
    return Optional.of(config.path("overrides").path(key).asText(fallback))
        .filter(value -> value.matches("[!-~]+"));
  }
}
