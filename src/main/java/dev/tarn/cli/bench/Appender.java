package dev.tarn.cli.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.cli.bench.Trial.Step;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * One writer. After a conflict it pauses, reloads and writes a new manifest list, as Iceberg does.
 */
final class Appender implements Step {
  private final SnapshotChain chain;
  private final boolean alone;
  private @Nullable CurrentSnapshot head;
  private @Nullable ManifestFile uncommitted;

  /** A writer that is alone on its table knows the head without a load. */
  Appender(SnapshotChain chain, boolean alone) {
    this.chain = chain;
    this.alone = alone;
  }

  @Override
  public Reply take(KeepAliveClient client) throws IOException {
    ManifestFile manifest = uncommitted;
    CurrentSnapshot parent = head;
    // Both are cleared first, because they must not be reused if the commit's outcome is unknown.
    uncommitted = null;
    head = null;
    if (manifest == null) {
      manifest = chain.newManifest();
    } else {
      // Iceberg's first pause is 100 ms.
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(ThreadLocalRandom.current().nextLong(50, 150)));
    }
    if (parent == null) {
      Reply loaded = client.fetch(chain.table().load());
      if (!loaded.isOk()) {
        return loaded;
      }
      parent = CurrentSnapshot.scan(loaded.body());
    }
    SnapshotChain.PreparedAppend prepared = chain.prepare(parent, manifest);
    Reply reply = client.send(chain.append(parent, prepared));
    if (reply.isOk()) {
      chain.appended(prepared);
      head = alone ? prepared.head() : null;
    } else if (reply.isConflict()) {
      uncommitted = manifest;
    }
    return reply;
  }
}
