package dev.tarn.server;

import dev.tarn.db.DatabaseUrl;
import dev.tarn.storage.Location;
import dev.tarn.storage.Storage;
import dev.tarn.storage.adls.AzureCloud;
import dev.tarn.storage.adls.AzureSettings;
import dev.tarn.storage.gcs.GoogleCloud;
import dev.tarn.storage.gcs.GoogleSettings;
import dev.tarn.storage.local.LocalDisk;
import dev.tarn.storage.s3.AmazonCloud;
import dev.tarn.storage.s3.AwsSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a deployment keeps things.
 *
 * @param databaseUrl null for the embedded Postgres
 * @param fileRoots where {@code file://} catalogs may lie, besides the data folder's warehouse
 */
public record StateSettings(
    DataDir dataDir,
    @Nullable DatabaseUrl databaseUrl,
    List<Path> fileRoots,
    GoogleSettings google,
    AwsSettings aws,
    AzureSettings azure) {
  Storage storage(MeterRegistry metrics) {
    Runnable onExchange = metrics.counter("tarn.token.exchanges")::increment;
    List<Location> roots =
        Stream.concat(Stream.of(dataDir.warehouse()), fileRoots.stream())
            .map(Location::of)
            .toList();
    return new Storage(
        scheme ->
            switch (scheme) {
              case FILE -> new LocalDisk(roots);
              case GS -> new GoogleCloud(google, onExchange);
              case S3 -> new AmazonCloud(aws, onExchange);
              case ABFSS -> new AzureCloud(azure, onExchange);
            },
        metrics);
  }
}
