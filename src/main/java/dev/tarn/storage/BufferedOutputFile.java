package dev.tarn.storage;

import java.io.ByteArrayOutputStream;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A file that is kept in memory, and stored in one create-only write when it is closed. */
record BufferedOutputFile(ConfinedFiles files, String location) implements OutputFile {
  @Override
  public PositionOutputStream create() {
    return new PositionOutputStream() {
      private final ByteArrayOutputStream content = new ByteArrayOutputStream();
      private boolean closed;

      @Override
      public long getPos() {
        return content.size();
      }

      @Override
      public void write(int oneByte) {
        content.write(oneByte);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        content.write(bytes, offset, length);
      }

      @Override
      public void close() {
        if (!closed) {
          closed = true;
          files.create(location, content.toByteArray());
        }
      }
    };
  }

  /** Iceberg's writers ask for this, but always under a fresh name. */
  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public InputFile toInputFile() {
    return files.manifests().newInputFile(location);
  }
}
