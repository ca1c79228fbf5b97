"""The features and weights in a space's Parquet file."""

import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dsmstore.errors import DamagedStoreError
from dsmstore.formats.arrays import Array, to_numpy
from dsmstore.formats.files.s3 import Location, for_arrow

COLUMNS = {"feature_id": 1, "weight": 2}  # and their places
ONE_HEADER = 36  # bytes; two pages have more


class WeightsFile:
    def __init__(self, path: Location) -> None:
        self._path, self._metadata, self._own = path, pq.read_metadata(for_arrow(path)), threading.local()
        self._groups = [self._metadata.row_group(group) for group in range(self._metadata.num_row_groups)]
        self.group_starts = np.cumsum([0, *(group.num_rows for group in self._groups)])
        is_narrow = self._metadata.schema.column(COLUMNS["feature_id"]).physical_type == "INT32"
        self.feature_type = np.int32 if is_narrow else np.int64

    def read(self, group: int, start: int, features: Array, weights: Array) -> None:
        """Fill the arrays with a row group's rows from `start`, which counts from the top of the file."""
        if not hasattr(self._own, "file"):
            self._own.file = for_arrow(self._path)
        try:
            for name, values in zip(COLUMNS, (features, weights), strict=True):
                self._fill(values, group, name, start)
        except (OSError, ValueError, pa.ArrowException) as error:
            raise DamagedStoreError(f"{self._path} cannot be read ({error}). Run: dsmstore check") from None

    def _fill(self, values: Array, group: int, name: str, start: int) -> None:
        """Read one column of a row group.

        If it is a single uncompressed page, its bytes are copied with no decoding.
        """
        chunk, file = self._groups[group].column(COLUMNS[name]), self._own.file
        headers = chunk.total_compressed_size - chunk.num_values * values.itemsize
        if chunk.compression == "UNCOMPRESSED" and 0 < headers <= ONE_HEADER:
            end = chunk.data_page_offset + chunk.total_compressed_size
            file.seek(end - int(self.group_starts[group + 1] - start) * values.itemsize)
            if file.readinto(values.view(np.uint8).data) != values.nbytes:
                raise ValueError("it ends too soon")
        else:
            table = pq.ParquetFile(file, metadata=self._metadata, pre_buffer=False).read_row_group(group, [name], False)
            values[:] = to_numpy(table.column(0))[start - self.group_starts[group] :][: len(values)]
