package dev.tarn.storage.gcs;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.HttpBackOffIOExceptionHandler;
import com.google.api.client.http.HttpBackOffUnsuccessfulResponseHandler;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.client.util.BackOff;
import com.google.api.client.util.ExponentialBackOff;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.StorageObject;
import com.google.common.base.Suppliers;
import dev.tarn.storage.Location;
import dev.tarn.storage.ObjectStore;
import dev.tarn.storage.Remedy;
import dev.tarn.storage.StorageIdentity;
import dev.tarn.storage.StorageIdentity.EndUser;
import dev.tarn.storage.StorageIdentity.Server;
import dev.tarn.storage.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * Cloud Storage, through Google's JSON API client. A write is one request that the service itself
 * makes create-only; Iceberg's GCSFileIO takes three, and checks beforehand.
 */
public final class GcsStore implements ObjectStore {
  static final HttpTransport TRANSPORT = new NetHttpTransport();

  private final GoogleIdentities identities;
  private final StorageIdentity identity;
  private final Supplier<Storage.Objects> objects;

  public GcsStore(String endpoint, GoogleIdentities identities, StorageIdentity identity) {
    this.identities = identities;
    this.identity = identity;
    this.objects =
        Suppliers.memoize(
            () ->
                new Storage.Builder(TRANSPORT, GsonFactory.getDefaultInstance(), this::prepare)
                    .setRootUrl(endpoint)
                    .setApplicationName("tarn")
                    .build()
                    .objects());
  }

  @Override
  public Optional<byte[]> read(Location file, int maxBytes) {
    if (file.path().isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in =
        objects.get().get(file.bucket(), file.path()).executeMediaAsInputStream()) {
      return Optional.of(in.readNBytes(maxBytes));
    } catch (IOException e) {
      if (status(e) == 404) {
        return Optional.empty();
      }
      throw failure("read", file, e);
    }
  }

  @Override
  public void create(Location file, byte[] content) {
    try {
      Storage.Objects.Insert insert =
          objects
              .get()
              .insert(
                  file.bucket(),
                  new StorageObject().setName(file.path()),
                  new ByteArrayContent("application/octet-stream", content))
              .setIfGenerationMatch(0L);
      insert.setDisableGZipContent(true);
      insert.getMediaHttpUploader().setDirectUploadEnabled(true);
      insert.execute();
    } catch (IOException e) {
      if (status(e) != 412 || !holds(file, content)) {
        throw failure("write", file, e);
      }
    }
  }

  @Override
  public void delete(Location file) {
    try {
      objects.get().delete(file.bucket(), file.path()).execute();
    } catch (IOException e) {
      if (status(e) != 404) {
        throw failure("delete", file, e);
      }
    }
  }

  @Override
  public boolean anyFile(Location folder, Predicate<StoredFile> test) {
    try {
      Storage.Objects.List list =
          objects
              .get()
              .list(folder.bucket())
              .setPrefix(folder.pathPrefix())
              .setFields("items(name,size,updated),nextPageToken");
      do {
        var page = list.execute();
        // An object whose name ends in a slash only marks a folder.
        if (page.getItems() != null
            && page.getItems().stream()
                .anyMatch(
                    item ->
                        !item.getName().endsWith("/")
                            && test.test(
                                new StoredFile(
                                    folder.root() + item.getName(),
                                    item.getSize().longValueExact(),
                                    Instant.ofEpochMilli(item.getUpdated().getValue()))))) {
          return true;
        }
        list.setPageToken(page.getNextPageToken());
      } while (list.getPageToken() != null);
      return false;
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  @Override
  public void removeEmptyFolders(Location folder) {
    // A bucket's folders are only prefixes, and go with their last object.
  }

  private void prepare(HttpRequest request) {
    var transientFailures =
        new HttpBackOffUnsuccessfulResponseHandler(backOff())
            .setBackOffRequired(
                response ->
                    response.getStatusCode() >= 500
                        || Set.of(408, 429).contains(response.getStatusCode()));
    request
        .setConnectTimeout(5_000)
        .setReadTimeout(15_000)
        .setNumberOfRetries(3)
        .setInterceptor(this::authorize)
        .setIOExceptionHandler(new HttpBackOffIOExceptionHandler(backOff()))
        .setUnsuccessfulResponseHandler(
            (sent, response, canRetry) -> {
              if (response.getStatusCode() == 401 && identity instanceof Server server) {
                identities.forget(server);
                return true;
              }
              return transientFailures.handleResponse(sent, response, canRetry);
            });
  }

  private void authorize(HttpRequest request) {
    if (identity instanceof Server server) {
      request.getHeaders().setAuthorization("Bearer " + identities.token(server).getTokenValue());
    } else if (identity instanceof EndUser user) {
      request.getHeaders().setAuthorization("Bearer " + user.token());
    }
  }

  private static BackOff backOff() {
    return new ExponentialBackOff.Builder()
        .setInitialIntervalMillis(100)
        .setMultiplier(2)
        .setMaxElapsedTimeMillis(10_000)
        .build();
  }

  private static int status(IOException e) {
    return e instanceof HttpResponseException response ? response.getStatusCode() : 0;
  }

  private RuntimeException failure(String verb, Location at, IOException cause) {
    int status = status(cause);
    if (status == 404) {
      return new BadRequestException(
          "Cannot %s %s: bucket %s does not exist. Create it first.", verb, at, at.bucket());
    }
    if (status == 403 || (status == 401 && !(identity instanceof Server))) {
      String grant =
          "gcloud storage buckets add-iam-policy-binding gs://%s --member=%s --role=roles/storage.objectUser"
              .formatted(at.bucket(), member());
      ForbiddenException refused =
          new ForbiddenException(
              "Cannot %s %s: Cloud Storage refuses %s. To allow it, run: %s",
              verb, at, member(), grant);
      // An email address may hold characters that a shell would act on.
      return member().matches("[\\w:/@.=-]+") ? Remedy.attach(refused, grant) : refused;
    }
    return new ServiceUnavailableException(
        cause,
        "Cannot %s %s: Cloud Storage %s. Try again.",
        verb,
        at,
        status == 0 ? "does not answer" : "answered " + status);
  }

  private String member() {
    if (identity instanceof Server server) {
      return identities.email(server).map("serviceAccount:"::concat).orElse("THE_SERVERS_IDENTITY");
    }
    return identity instanceof EndUser user ? user.member() : "allUsers";
  }
}
