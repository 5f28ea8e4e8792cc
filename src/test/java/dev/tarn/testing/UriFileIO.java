package dev.tarn.testing;

import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.rest.RESTCatalog;

/** Like {@link LocalFileIO}, but its manifests keep {@code file://}, without which Trino fails. */
public final class UriFileIO implements FileIO {
  private static final LocalFileIO LOCAL = new LocalFileIO();

  public static RESTCatalog client(Lake lake) {
    Map<String, String> settings = lake.clientSettings();
    settings.put("io-impl", UriFileIO.class.getName());
    return Lake.client(settings);
  }

  @Override
  public InputFile newInputFile(String location) {
    return new UriFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new UriFile(location);
  }

  @Override
  public void deleteFile(String location) {
    LOCAL.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private record UriFile(String location) implements InputFile, OutputFile {
    @Override
    public long getLength() {
      return LOCAL.newInputFile(location).getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return LOCAL.newInputFile(location).newStream();
    }

    @Override
    public boolean exists() {
      return LOCAL.newInputFile(location).exists();
    }

    @Override
    public PositionOutputStream create() {
      return LOCAL.newOutputFile(location).create();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return LOCAL.newOutputFile(location).createOrOverwrite();
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }
  }
}
