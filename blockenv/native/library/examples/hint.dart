// The hint for Flutter, with no packages. blockenv.h explains each field and argument.
// After `make`, this prints one hint: dart examples/hint.dart GAME_FILE BOARD TRAY

import 'dart:convert';
import 'dart:ffi';
import 'dart:io';
import 'dart:typed_data';

final class Move extends Struct {
  @Int32() external int slot, row, col, turn, action, cellCount;
  @Array(25, 2) external Array<Array<Int32>> _cells;
  List<(int, int)> get cells => [for (var i = 0; i < cellCount; i++) (_cells[i][0], _cells[i][1])];
}

final class Alternative extends Struct {
  external Move move;
  @Double() external double risk;
  @Int64() external int points;
}

final class Advice extends Struct {
  external Move move;
  @Int32() external int planLength, alternativeCount;
  @Array(5) external Array<Move> plan;
  @Array(3) external Array<Alternative> alternatives;
  @Double() external double risk;
  @Int64() external int points;
  @Int32() external int whole, approximate, goal, untrained;
  @Array(192) external Array<Uint8> _reason;
  external _Error _error;
  String get reason => _text(_reason);
}

final class _Error extends Struct {
  @Int32() external int code;
  @Array(156) external Array<Uint8> message;
}

/// Bad input throws an [ArgumentError] that names the cause.
class Hint {
  final DynamicLibrary _library;
  Pointer _handle = nullptr;

  Hint(this._library, Uint8List gameFile) {
    final open = _library.lookupFunction<Pointer Function(Pointer, Size, Pointer),
        Pointer Function(Pointer, int, Pointer)>('blockenv_try_open');
    final (file, error) = (_copy(gameFile), _calloc(1, sizeOf<_Error>()).cast<_Error>());
    _handle = open(file, gameFile.length, error);
    final message = _text(error.ref.message);
    [file, error].forEach(_free);
    if (_handle == nullptr) throw ArgumentError(message);
  }

  /// Returns null if no move is legal. The goal is 0 for safe, or 1 for points.
  Advice? advise(String board, String tray, {int streak = 0, int grace = 0, int goal = 0}) {
    final ask = _library.lookupFunction<Int Function(Pointer, Pointer, Pointer, Int32, Int32, Int32, Pointer),
        int Function(Pointer, Pointer, Pointer, int, int, int, Pointer)>('blockenv_advise');
    final (rows, slots) = (_copy(utf8.encode(board)), _copy(utf8.encode(tray)));
    final out = _calloc(1, sizeOf<Advice>());
    final status = ask(_handle, rows, slots, streak, grace, goal, out);
    final advice = Struct.create<Advice>(Uint8List.fromList(out.asTypedList(sizeOf<Advice>())));
    [rows, slots, out].forEach(_free);
    if (status < 0) throw ArgumentError(_text(advice._error.message));
    return status == 0 ? null : advice;
  }

  void close() {
    _library.lookupFunction<Void Function(Pointer), void Function(Pointer)>('blockenv_close')(_handle);
    _handle = nullptr;
  }
}

final _calloc = DynamicLibrary.process()
    .lookupFunction<Pointer<Uint8> Function(Size, Size), Pointer<Uint8> Function(int, int)>('calloc');
final _free = DynamicLibrary.process().lookupFunction<Void Function(Pointer), void Function(Pointer)>('free');

/// A copy that C can read, with a zero after it.
Pointer _copy(List<int> bytes) => _calloc(bytes.length + 1, 1)..asTypedList(bytes.length).setAll(0, bytes);
String _text(Array<Uint8> bytes) => utf8.decode([for (var i = 0; bytes[i] != 0; i++) bytes[i]]);

void main(List<String> arguments) {
  // On Android, open 'libblockenv.so'. On iOS, link the static library and use DynamicLibrary.process().
  final hint = Hint(DynamicLibrary.open('./libblockenv.so'), File(arguments[0]).readAsBytesSync());
  if (hint.advise(arguments[1], arguments[2]) case Advice(:final move, :final reason)) {
    print('Play slot ${move.slot}, turned ${move.turn} times, on ${move.cells.join(' ')}: $reason');
  } else {
    print('No piece fits');
  }
  hint.close();
}
