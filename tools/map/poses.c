#include "poses.h"

#include "io/builder.h"
#include "io/call.h"
#include "io/input.h"
#include "io/pose.h"
#include "io/value.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TUM_NUMBERS = 8, KITTI_NUMBERS = 12, MATRIX_NUMBERS = 16 };

/* Admits a rotation that was printed with three decimals, and no mix-up of columns. */
#define RIGID_TOLERANCE 0.01

typedef struct line_of_numbers {
  double values[MATRIX_NUMBERS];
  size_t count; /* may be more than those */
} line_of_numbers;

typedef struct pose_list {
  map_pose *poses;
  size_t count;
  size_t numbers_in_line;
} pose_list;

/* Commas part the numbers, unless semicolons do: then they are a spreadsheet's decimal commas. */
static void blank_out_separators(io_input *input) {
  char *line = input->rest_of_line;
  line[strcspn(line, "#")] = '\0';
  const char comma = strchr(line, ';') ? '.' : ' ';
  for (char *each = line; (each = strpbrk(each, ",;\"")); each++)
    *each = *each == ',' ? comma : ' ';
  input->rest_of_line += strspn(line, " \t");
}

static bool read_numbers(io_input *input, line_of_numbers *line) {
  *line = (line_of_numbers){.count = io_words_left(input)};
  for (size_t i = 0; i < line->count && i < MATRIX_NUMBERS; i++) {
    IO_TRY(io_read_value(input, "a value", GPCL_FLOAT64, &line->values[i]));
    if (!isfinite(line->values[i]))
      return IO_FAIL_LINE(input, "value %zu is %g; a pose must be finite", i + 1, line->values[i]);
  }
  return true;
}

/* The time is not used: poses go with scans by their order. */
static bool take_tum_pose(io_input *input, const double *values, map_pose *pose) {
  const double *position = values + 1, *q = values + 4;
  const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  if (fabs(length - 1) > RIGID_TOLERANCE)
    return IO_FAIL_LINE(input, "the quaternion's length is %g; TUM's form is t x y z qx qy qz qw",
                        length);
  const double viewpoint[] = {position[0], position[1], position[2], q[3], q[0], q[1], q[2]};
  double camera[IO_CAMERA_SIZE];
  io_viewpoint_to_camera(viewpoint, camera);
  for (int row = 0; row < 3; row++) {
    memcpy(pose->rows[row], camera + 3 + 3 * row, 3 * sizeof *camera);
    pose->rows[row][3] = position[row];
  }
  return true;
}

/* A rotation is its own matrix of cofactors, and a scaling, shear or reflection is not. */
static double cofactor(const map_pose *pose, int row, int column) {
  const double *a = pose->rows[(row + 1) % 3], *b = pose->rows[(row + 2) % 3];
  const int first = (column + 1) % 3, second = (column + 2) % 3;
  return a[first] * b[second] - a[second] * b[first];
}

static double determinant(const map_pose *pose) {
  const double *top = pose->rows[0];
  return top[0] * cofactor(pose, 0, 0) + top[1] * cofactor(pose, 0, 1) +
         top[2] * cofactor(pose, 0, 2);
}

static bool take_matrix(io_input *input, const line_of_numbers *line, map_pose *pose) {
  memcpy(pose->rows, line->values, sizeof pose->rows);
  const double *last_row = line->values + KITTI_NUMBERS;
  for (int i = 0; line->count == MATRIX_NUMBERS && i < 4; i++)
    if (fabs(last_row[i] - (i == 3)) > RIGID_TOLERANCE)
      return IO_FAIL_LINE(input, "the matrix's last row is not 0 0 0 1; is it transposed?");
  bool is_rigid = fabs(determinant(pose) - 1) <= RIGID_TOLERANCE;
  for (int i = 0; i < 3 * 3; i++)
    is_rigid &= fabs(cofactor(pose, i / 3, i % 3) - pose->rows[i / 3][i % 3]) <= RIGID_TOLERANCE;
  return is_rigid || IO_FAIL_LINE(input, "the matrix is no rotation and translation; KITTI's form "
                                         "is a 3 x 4 matrix, row by row");
}

/* Some tools write TUM's eight numbers with w first, which only a header can reveal. */
static bool check_header(io_input *input, const char *header) {
  static const char *const spellings[][2] = {{"qw", "qx"}, {"q_w", "q_x"}, {"q.w", "q.x"}};
  for (size_t i = 0; header && i < sizeof spellings / sizeof *spellings; i++) {
    const char *w = strcasestr(header, spellings[i][0]), *x = strcasestr(header, spellings[i][1]);
    if (w && x && w < x)
      return IO_FAIL(input->report, "its header puts qw first; TUM's form is t x y z qx qy qz qw");
  }
  return true;
}

static bool starts_with_name(const char *text) {
  char word[sizeof "infinity"];
  double number;
  snprintf(word, sizeof word, "%.*s", (int)strcspn(text, " \t"), text);
  return (isalpha((unsigned char)*text) || *text == '%') &&
         !io_parse_value(word, GPCL_FLOAT64, &number);
}

static bool read_pose_line(io_input *input, pose_list *list) {
  blank_out_separators(input);
  if (!io_has_word(input))
    return true;
  if (list->count == 0 && starts_with_name(input->rest_of_line))
    return check_header(input, input->rest_of_line);
  line_of_numbers line;
  IO_TRY(read_numbers(input, &line));
  if (list->count > 0 && line.count != list->numbers_in_line)
    return IO_FAIL_LINE(input, "has %zu numbers, and the lines before it have %zu", line.count,
                        list->numbers_in_line);
  if (line.count != TUM_NUMBERS && line.count != KITTI_NUMBERS && line.count != MATRIX_NUMBERS)
    return IO_FAIL_LINE(input,
                        "has %zu numbers; a pose is one line of 12 (KITTI: a 3 x 4 matrix, row by "
                        "row) or 8 (TUM: t x y z qx qy qz qw), each with a decimal point",
                        line.count);
  list->numbers_in_line = line.count;
  map_pose *poses = io_grow(list->poses, list->count, sizeof *poses, input->report);
  IO_TRY(poses);
  list->poses = poses;
  map_pose *pose = &poses[list->count++];
  return line.count == TUM_NUMBERS ? take_tum_pose(input, line.values, pose)
                                   : take_matrix(input, &line, pose);
}

static bool read_pose_lines(io_input *input, pose_list *list) {
  char *comments = NULL;
  size_t size;
  if (!(input->comments = open_memstream(&comments, &size)))
    return IO_FAIL(input->report, "out of memory");
  bool done;
  while ((done = io_next_line(input)) && !io_at_end(input) &&
         (done = read_pose_line(input, list))) {
  }
  fclose(input->comments);
  done = done && (list->numbers_in_line != TUM_NUMBERS || check_header(input, comments));
  free(comments);
  return done;
}

static bool read_calibration_line(io_input *input, pose_list *list) {
  do {
    IO_TRY(io_next_line(input));
    if (io_at_end(input))
      return IO_FAIL(input->report, "has no line 'Tr:', with which KITTI's calib.txt gives the "
                                    "lidar's pose in the camera's frame");
  } while (strcmp(io_next_word(input), "Tr:") != 0);
  line_of_numbers line;
  IO_TRY(read_numbers(input, &line));
  return line.count == KITTI_NUMBERS
             ? take_matrix(input, &line, list->poses)
             : IO_FAIL_LINE(input, "'Tr:' has %zu numbers, and not 12", line.count);
}

static bool read_file(const char *path, bool (*read_lines)(io_input *input, pose_list *list),
                      pose_list *list, gpcl_io_report *report) {
  locale_t callers = io_begin_call(report);
  io_input input = {0};
  const bool done = callers && io_open_input(&input, path, report) && read_lines(&input, list);
  io_close_input(&input);
  io_end_call(callers, path, report);
  return done;
}

/* First `b`, then `a`. */
static map_pose compose(map_pose a, map_pose b) {
  map_pose product;
  for (int row = 0; row < 3; row++) {
    const double *left = a.rows[row];
    for (int i = 0; i < 4; i++)
      product.rows[row][i] = left[0] * b.rows[0][i] + left[1] * b.rows[1][i] +
                             left[2] * b.rows[2][i] + (i == 3 ? left[3] : 0);
  }
  return product;
}

/* Not by transposing: a printed rotation is only nearly one, and a drive is kilometres long. */
static map_pose invert(const map_pose *pose) {
  map_pose turn = {0}, move = {{{1}, {0, 1}, {0, 0, 1}}};
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++)
      turn.rows[row][column] = cofactor(pose, column, row) / determinant(pose);
    move.rows[row][3] = -pose->rows[row][3];
  }
  return compose(turn, move);
}

bool map_read_poses(const char *path, const char *calibration, map_pose **poses, size_t *count,
                    gpcl_io_report *report) {
  pose_list list = {0};
  const bool done = read_file(path, read_pose_lines, &list, report);
  *poses = list.poses;
  *count = list.count;
  if (!done || !calibration)
    return done;
  map_pose to_camera;
  IO_TRY(read_file(calibration, read_calibration_line, &(pose_list){.poses = &to_camera}, report));
  const map_pose to_lidar = invert(&to_camera);
  for (size_t i = 0; i < list.count; i++)
    list.poses[i] = compose(to_lidar, compose(list.poses[i], to_camera));
  return true;
}
