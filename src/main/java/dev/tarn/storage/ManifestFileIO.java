package dev.tarn.storage;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * A table's files for Iceberg's readers of manifests and manifest lists, within limits on their
 * size.
 */
final class ManifestFileIO implements FileIO {
  private static final int MAX_BYTES =
      (int) Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** Iceberg holds a manifest list in memory whole. */
  private static final int MAX_MANIFESTS = 100_000;

  static {
    // Avro's own limit on one inflated block is a quarter of the heap.
    System.getProperties()
        .putIfAbsent("org.apache.avro.limits.decompress.maxLength", Integer.toString(MAX_BYTES));
  }

  private final transient ConfinedFiles files;

  ManifestFileIO(ConfinedFiles files) {
    this.files = files;
  }

  /** Opens a manifest list: manifests come through the other method. */
  @Override
  public InputFile newInputFile(String path) {
    byte[] content = read(path, MAX_BYTES);
    try (var blocks =
        new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>())) {
      long manifests = 0;
      long inflated = 0;
      while (blocks.hasNext()) {
        manifests += blocks.getBlockCount();
        inflated += blocks.nextBlock().remaining();
        if (manifests > MAX_MANIFESTS || inflated > MAX_BYTES) {
          throw new BadRequestException(
              "Cannot read %s: it lists over %d manifests, or inflates past %d MiB. Rewrite the table's manifests.",
              Text.quote(path), MAX_MANIFESTS, MAX_BYTES >> 20);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new InMemoryInputFile(path, content);
  }

  /** The declared length bounds the read, so that a caller can tell what a manifest will cost. */
  @Override
  public InputFile newInputFile(ManifestFile manifest) {
    byte[] content =
        read(manifest.path(), (int) Math.max(0, Math.min(manifest.length(), MAX_BYTES)));
    // Avro would read it without complaint, as a manifest with fewer files.
    if (content.length < manifest.length()) {
      throw new BadRequestException(
          "Cannot read %s: it has %d of the %d bytes that its manifest list says, so it is not a manifest or has been cut short. Restore it, or write it again.",
          Text.quote(manifest.path()), content.length, manifest.length());
    }
    return new InMemoryInputFile(manifest.path(), content);
  }

  private byte[] read(String path, int limit) {
    byte[] content =
        files
            .read(path, limit + 1)
            .orElseThrow(() -> new NotFoundException("%s does not exist", Text.quote(path)));
    if (content.length > limit) {
      throw new BadRequestException(
          "Cannot read %s: it is longer than its manifest list says, or than %d MiB. Write smaller manifests.",
          Text.quote(path), MAX_BYTES >> 20);
    }
    return content;
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new BufferedOutputFile(files, path);
  }

  /**
   * Iceberg's own clean-up is never trusted: whoever had it write a file deletes that if it goes
   * unused.
   */
  @Override
  public void deleteFile(String path) {}
}
