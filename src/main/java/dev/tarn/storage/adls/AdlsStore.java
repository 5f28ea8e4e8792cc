package dev.tarn.storage.adls;

import static dev.tarn.storage.adls.AdlsAccounts.TIME_LIMIT;
import static dev.tarn.storage.adls.AdlsAccounts.failure;
import static dev.tarn.storage.adls.AdlsAccounts.status;

import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.google.common.base.Strings;
import dev.tarn.storage.Location;
import dev.tarn.storage.ObjectStore;
import dev.tarn.storage.StoredFile;
import java.io.ByteArrayOutputStream;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Azure Data Lake Storage. A write is one request that the service itself makes create-only;
 * Iceberg's ADLSFileIO checks beforehand, which two writers can both pass.
 */
record AdlsStore(AdlsAccounts accounts) implements ObjectStore {
  @Override
  public Optional<byte[]> read(Location file, int maxBytes) {
    if (file.path().isEmpty()) {
      return Optional.empty();
    }
    var content = new ByteArrayOutputStream();
    try {
      blob(file, file.path())
          .downloadStreamWithResponse(
              content,
              new BlobRange(0, (long) maxBytes),
              null,
              null,
              false,
              TIME_LIMIT,
              Context.NONE);
    } catch (RuntimeException e) {
      if (e instanceof BlobStorageException answer
          && BlobErrorCode.BLOB_NOT_FOUND.equals(answer.getErrorCode())) {
        return Optional.empty();
      }
      // The service answers 416 to any range of an empty file.
      if (status(e) != 416) {
        throw failure("read", file, e);
      }
    }
    return Optional.of(content.toByteArray());
  }

  @Override
  public void create(Location file, byte[] content) {
    try {
      blob(file, file.path())
          .getBlockBlobClient()
          .uploadWithResponse(
              new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(content))
                  .setRequestConditions(new BlobRequestConditions().setIfNoneMatch("*")),
              TIME_LIMIT,
              Context.NONE);
    } catch (RuntimeException e) {
      if (!Set.of(409, 412).contains(status(e)) || !holds(file, content)) {
        throw failure("write", file, e);
      }
    }
  }

  @Override
  public void delete(Location file) {
    delete(file, file.path());
  }

  private void delete(Location at, String name) {
    try {
      blob(at, name).deleteIfExistsWithResponse(null, null, TIME_LIMIT, Context.NONE);
    } catch (RuntimeException e) {
      if (!(e instanceof BlobStorageException answer
          && "DirectoryIsNotEmpty".equals(String.valueOf(answer.getErrorCode())))) {
        throw failure("delete", at, e);
      }
    }
  }

  @Override
  public boolean anyFile(Location folder, Predicate<StoredFile> test) {
    return anyItem(folder, item -> !isFolder(item) && test.test(storedFile(folder, item)));
  }

  private static StoredFile storedFile(Location folder, BlobItem item) {
    var properties = item.getProperties();
    return new StoredFile(
        folder.root() + item.getName(),
        properties.getContentLength(),
        properties.getLastModified().toInstant());
  }

  @Override
  public void removeEmptyFolders(Location folder) {
    Set<String> deepestFirst = new TreeSet<>(Comparator.reverseOrder());
    anyItem(
        folder,
        item -> {
          if (isFolder(item)) {
            deepestFirst.add(item.getName());
            deepestFirst.add(folder.path());
          }
          return false;
        });
    deepestFirst.remove(""); // a container is not the table's to delete
    deepestFirst.forEach(name -> delete(folder, name));
  }

  private boolean anyItem(Location folder, Predicate<BlobItem> test) {
    String marker = null;
    do {
      PagedResponse<BlobItem> page = page(folder, marker);
      if (page.getValue().stream().anyMatch(test)) {
        return true;
      }
      marker = Strings.emptyToNull(page.getContinuationToken());
    } while (marker != null);
    return false;
  }

  private PagedResponse<BlobItem> page(Location folder, @Nullable String marker) {
    var options =
        new ListBlobsOptions()
            .setPrefix(folder.pathPrefix())
            .setDetails(new BlobListDetails().setRetrieveMetadata(true));
    try {
      return accounts
          .container(folder)
          .listBlobs(options, marker, TIME_LIMIT)
          .iterableByPage()
          .iterator()
          .next();
    } catch (RuntimeException e) {
      throw failure("list", folder, e);
    }
  }

  /** The Blob API shows a directory as an empty file with this mark. */
  private static boolean isFolder(BlobItem item) {
    return item.getMetadata() != null && "true".equals(item.getMetadata().get("hdi_isfolder"));
  }

  private BlobClient blob(Location at, String name) {
    return accounts.container(at).getBlobClient(name);
  }
}
